import sqlite3


def prices(db: sqlite3.Connection, ids: list[int]):
    for id in ids:
        yield db.execute("SELECT price FROM items WHERE id = ?", [id])  # cfdb:match


def all_prices(db: sqlite3.Connection):
    for row in db.execute("SELECT price FROM items"):  # cfdb:no-match
        yield row
