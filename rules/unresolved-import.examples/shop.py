from price import amount  # cfdb:match
from price import total  # cfdb:no-match
