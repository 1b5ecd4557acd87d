package shop

func price(cents int, discounts ...int) int { return cents }

func pair() (int, int) { return 1, 2 }

func sum(a, b int) int { return a + b }

func checkout() {
	price()        // cfdb:match
	price(1, 2, 3) // cfdb:no-match
	sum(pair())    // cfdb:no-match
}
