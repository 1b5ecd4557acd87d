from warnings import deprecated


@deprecated("use total")
def amount():
    return 1


def total():
    return 1


def bill():
    amount()  # cfdb:match
    total()  # cfdb:no-match
