package shop

func Price(code string) int { return lookUp(code) }

func lookUp(code string) int {
	panic("no such article") // cfdb:match
}

func MustOpen() {
	panic("closed") // cfdb:no-match
}

// Take panics if the shelf is empty.
func Take() {
	panic("empty") // cfdb:no-match
}
