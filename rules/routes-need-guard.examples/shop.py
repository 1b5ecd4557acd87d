from fastapi import Depends, FastAPI

app = FastAPI()


def require_user():
    pass


@app.get("/stock")  # cfdb:match
def stock():
    return []


@app.get("/sales", dependencies=[Depends(require_user)])  # cfdb:no-match
def sales():
    return []
