package imports

import (
	"strings"
	"unicode"

	"muster/racks"
)

// accountFor records that a row or a note deals with the MAC.
func (r *reader) accountFor(text string) {
	if mac, err := racks.ParseMAC(text); err == nil {
		r.accounted[mac] = true
	}
}

// noteUnreadMACs names each line with a MAC that the format's reader passed over, for whatever reason.
func (r *reader) noteUnreadMACs(text string) {
	if r.table.Faults.Count > 0 { // those lines are named already
		return
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if at := r.unreadMACIn(line); at >= 0 && strings.Contains(line[:at], "#") {
			r.note(number, "skipped a MAC in a comment")
		} else if at >= 0 {
			r.note(number, "skipped a MAC that is not in a node's entry")
		}
	}
}

// unreadMACIn gives the offset of the first one, or -1. Notes do not quote it, since twelve hex digits may be a password.
func (r *reader) unreadMACIn(line string) int {
	ends := func(char rune) bool {
		return !unicode.IsLetter(char) && !unicode.IsDigit(char) && char != ':' && char != '.' && char != '-'
	}
	for word := range strings.FieldsFuncSeq(line, ends) {
		if word = strings.Trim(word, ":.-"); len(word) < 11 || len(word) > 17 || !macSpelling.MatchString(word) {
			continue
		}
		if mac, err := racks.ParseMAC(word); err == nil && !r.accounted[mac] {
			return strings.Index(line, word)
		}
	}
	return -1
}
