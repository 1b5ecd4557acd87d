import discount  # cfdb:match


def total():
    return discount.rate()
