package shop

import "net/http"

func requireLogin(next http.HandlerFunc) http.HandlerFunc { return next }

func listRefunds(http.ResponseWriter, *http.Request) {}

func Routes(mux *http.ServeMux) {
	mux.HandleFunc("GET /refunds", listRefunds)                   // cfdb:match
	mux.HandleFunc("GET /refunds/all", requireLogin(listRefunds)) // cfdb:no-match
}
