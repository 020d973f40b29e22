package nodeset

import "cmp"

// Compare orders names naturally, n2 before n10. As in ClusterShell, a number
// with fewer digits comes first, so n1, n2, n01, n02 do not interleave.
// It returns 0 only for equal names.
func Compare(a, b string) int {
	at := 0
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	if at == len(a) || at == len(b) {
		return cmp.Compare(len(a), len(b))
	}
	inNumber := at > 0 && isDigit(a[at-1]) || isDigit(a[at]) && isDigit(b[at])
	if inNumber {
		if order := cmp.Compare(digitsEnd(a, at), digitsEnd(b, at)); order != 0 {
			return order
		}
	}
	return cmp.Compare(a[at], b[at])
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// digitsEnd returns the index of the first non-digit at or after from.
func digitsEnd(s string, from int) int {
	for from < len(s) && isDigit(s[from]) {
		from++
	}
	return from
}
