package billing

import "time"

func IsLate(due time.Time) bool {
	return time.Now().After(due) // cfdb:match
}

func IsLateAt(due, now time.Time) bool {
	return now.After(due) // cfdb:no-match
}
