package shop

import "database/sql"

func Cancel(db *sql.DB, ids []int) {
	for _, id := range ids {
		db.Exec("DELETE FROM orders WHERE id = $1", id) // cfdb:match
	}
	db.Exec("DELETE FROM orders WHERE id = ANY($1)", ids) // cfdb:no-match
}
