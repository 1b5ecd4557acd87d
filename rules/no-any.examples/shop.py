from typing import Any


class Order:
    notes: list[Any]  # cfdb:match
    company: str  # cfdb:no-match


def parse(text: object) -> Any:  # cfdb:match
    return any([text])  # cfdb:no-match


def send(
    order: Any,  # cfdb:match
    note: object,  # cfdb:no-match
) -> None: ...
