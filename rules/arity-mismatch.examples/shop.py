def total(price, count=1):
    return price * count


def bill():
    total()  # cfdb:match
    total(1, 2, 3)  # cfdb:match
    total(1, count=2)  # cfdb:no-match
