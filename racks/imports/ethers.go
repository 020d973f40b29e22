package imports

import "strings"

// ethersFields splits a line, without its comment.
func ethersFields(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	return strings.Fields(line)
}

func isEthers(text string) bool {
	for line := range strings.Lines(text) {
		if fields := ethersFields(line); len(fields) > 0 && macSpelling.MatchString(fields[0]) {
			return true
		}
	}
	return false
}

// readEthers reads ethers(5): a MAC and a host name or address on each line.
// It also takes a file of MACs alone.
func readEthers(r *reader, text string) error {
	r.table.Columns, r.rowsAreCards = []string{"mac", "name", "ip"}, true
	named := map[string]int{} // the line of each name
	number, width := 0, 0
	for line := range strings.Lines(text) {
		number++
		fields := ethersFields(line)
		if len(fields) == 0 {
			continue
		}
		if fields[0] == "+" {
			r.note(number, "skipped the NIS map that + stands for: save it with ypcat and import that too")
			continue
		}
		if width == 0 {
			width = min(len(fields), 2)
		}
		if len(fields) != width {
			// The line is not quoted: a vendor's list in this shape has a password among its words.
			r.bad(number, "the line is not %s; a wider table needs a header, and commas or tabs between its columns", []string{1: "a MAC alone, as the lines above are", 2: "a MAC and one host name or address"}[width])
			continue
		}
		var name, ip string
		if width == 2 && looksLikeAddress(fields[1]) {
			ip = fields[1]
		} else if width == 2 {
			name = r.shortName(fields[1])
			if first, seen := named[strings.ToLower(name)]; seen {
				r.bad(number, "%.80s is also on line %d: keep the MAC that it boots from; a node's other port goes in the column second_mac", name, first)
				continue
			}
			named[strings.ToLower(name)] = number
		}
		if err := r.add(number, fields[0], name, ip); err != nil {
			return err
		}
	}
	return nil
}
