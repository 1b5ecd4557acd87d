package session

var User string
