import storage  # cfdb:no-match


def render():
    storage.save()
