package shop

import "os"

func Port() string {
	return os.Getenv("PORT") // cfdb:match
}

func Host() (string, error) {
	return os.Hostname() // cfdb:no-match
}
