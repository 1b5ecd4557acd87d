import os
from os import getenv


def port():
    return os.environ["PORT"]  # cfdb:match


def host():
    return getenv("HOST")  # cfdb:match


def folder():
    return os.getcwd()  # cfdb:no-match
