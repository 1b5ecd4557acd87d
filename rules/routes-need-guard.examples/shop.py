from fastapi import Depends, FastAPI

app = FastAPI()


def require_user():
    pass


@app.get("/stock")
def stock():  # cfdb:match
    return []


@app.get("/sales", dependencies=[Depends(require_user)])
def sales():  # cfdb:no-match
    return []
