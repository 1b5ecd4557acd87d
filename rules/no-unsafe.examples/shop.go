package shop

import "unsafe"

func text(bytes []byte, count int) string {
	_ = unsafe.Sizeof(count)               // cfdb:no-match
	_ = unsafe.Pointer(&count)             // cfdb:match
	return unsafe.String(&bytes[0], count) // cfdb:match
}
