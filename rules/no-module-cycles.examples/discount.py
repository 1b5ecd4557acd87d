import basket


def rate():
    return basket.total()
