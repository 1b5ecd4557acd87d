from web import render  # cfdb:match


def save():
    render()
