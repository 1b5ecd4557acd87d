package shop

// Deprecated: use Total.
func Sum() int { return 0 }

func Total() int { return 0 }

func Checkout() {
	Sum()   // cfdb:match
	Total() // cfdb:no-match
}
