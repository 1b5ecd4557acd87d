package web

import "storage" // cfdb:no-match

var Shown = storage.Owner
