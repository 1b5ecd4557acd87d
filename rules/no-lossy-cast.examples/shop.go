package shop

const limit = 7

func convert(count int, small int16, price float64, letter byte) {
	_ = int32(count)   // cfdb:match
	_ = uint16(small)  // cfdb:match
	_ = int(price)     // cfdb:match
	_ = int64(count)   // cfdb:no-match
	_ = float32(small) // cfdb:no-match
	_ = rune(letter)   // cfdb:no-match
	_ = uint8(limit+1) // cfdb:no-match
}
