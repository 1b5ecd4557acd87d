from decimal import Decimal


class Loan:
    rate: float | None  # cfdb:match
    amount: Decimal  # cfdb:no-match


def repay(amount: float) -> None: ...  # cfdb:match
