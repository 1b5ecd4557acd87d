from pydantic import BaseModel, SecretStr


class Login(BaseModel):
    password: str  # cfdb:match
    api_key: bytes | None  # cfdb:match
    secret: SecretStr  # cfdb:no-match
    token_count: int  # cfdb:no-match
