// A hot function that is too large for the compiler to inline unless a profile says so.
package main

var sink uint64

func mix(x uint64) uint64 {
	for i := 0; i < 20; i++ {
		x = x*3 + x>>1 ^ x<<7 + x>>9 ^ x<<11 + x>>13 ^ x<<15
		x = x*5 + x>>2 ^ x<<6 + x>>8 ^ x<<12 + x>>14 ^ x<<16
		x = x*7 + x>>3 ^ x<<5 + x>>7 ^ x<<13 + x>>15 ^ x<<17
		x = x*9 + x>>4 ^ x<<4 + x>>6 ^ x<<14 + x>>16 ^ x<<18
	}
	var pad [64]uint64 // so that it has a frame, and its caller is seen
	pad[x%64] = x
	return pad[sink%64] + x
}

func step(x uint64) uint64 {
	return mix(x)
}

func main() {
	for i := uint64(0); i < 1000000; i++ {
		sink += step(i)
	}
}
