package storage

import "web/session" // cfdb:match

var Owner = session.User
