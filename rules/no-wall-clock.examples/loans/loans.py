from datetime import datetime


def is_late(due: datetime) -> bool:
    return datetime.now() > due  # cfdb:match


def parse(text: str) -> datetime:
    return datetime.fromisoformat(text)  # cfdb:no-match
