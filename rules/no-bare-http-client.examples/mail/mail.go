package mail

import "net/http"

func Send(shared *http.Client) {
	http.Get("/outbox")   // cfdb:match
	shared.Get("/outbox") // cfdb:no-match
}
