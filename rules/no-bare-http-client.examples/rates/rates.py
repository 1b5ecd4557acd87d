import httpx
import requests


def default_http_client() -> httpx.Client:
    return httpx.Client(timeout=5)  # cfdb:no-match


def fetch() -> None:
    httpx.Client()  # cfdb:match
    httpx.AsyncClient()  # cfdb:match
    requests.Session()  # cfdb:match
