package imports

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var dhcpdSign = regexp.MustCompile(`(?mi)^([^#,"\n]*\{)?[ \t]*(host\s+[^\s{,;]+\s*\{|subnet\s+\S+\s+netmask\s|hardware\s+ethernet\s+\S+\s*;|include\s+")`)

// A dhcpdHost is one host declaration.
type dhcpdHost struct {
	line, depth          int
	label, hostName, mac string
	addresses            []string
	statements           map[string]bool // those seen, of the ones that may come once
}

// readDhcpd reads the host declarations of ISC's dhcpd.conf, at any depth.
func readDhcpd(r *reader, text string) error {
	r.table.Columns, r.rowsAreCards = []string{"name", "mac", "ip"}, true
	var opened []int // the line of each open brace
	var host *dhcpdHost
	rows := map[string]int{} // by name and address
	for s := range dhcpdStatements(text) {
		var err error
		switch {
		case s.tooLong:
			err = r.fault(s.line, "the statement is past the limit of %d words, or of %d bytes in one", maxStatementWords, maxWordSize)
		case s.end == '{' && len(opened) == maxBraceDepth:
			err = r.fault(s.line, "braces are nested more than the limit of %d deep", maxBraceDepth)
		case s.end == '"':
			err = r.fault(s.line, "a quote is not closed")
		case s.end == '{':
			opened = append(opened, s.line)
			isHost := s.startsWith("host")
			switch {
			case isHost && host != nil:
				err = r.fault(host.line, "the { of host %s is not closed", host.label)
			case isHost && len(s.words) == 2:
				host = &dhcpdHost{line: s.line, depth: len(opened), label: unquote(s.words[1]), statements: map[string]bool{}}
			case isHost:
				err = r.fault(s.line, "a host needs one name before its {")
			case s.hasInside("host"):
				err = r.missingSemicolon(s)
			}
		case s.end == ';' && s.startsWith("include"):
			r.note(s.line, "did not follow %s: import that file too", strings.Join(s.words, " "))
		case s.end == ';' && host != nil && host.depth == len(opened):
			r.report(s.line, host.read(r, s))
		case s.end == ';' && host == nil && s.startsWith("hardware"):
			r.bad(s.line, "a hardware statement is outside any host")
		case s.end == ';':
		case len(s.words) > 0 && (s.end != '}' || len(opened) == 0):
			err = r.missingSemicolon(s)
		case s.end == '}' && len(opened) == 0:
			err = r.fault(s.line, "a } has no { before it")
		case s.end == '}':
			if len(s.words) > 0 {
				r.report(s.line, r.missingSemicolon(s))
			}
			if host != nil && host.depth == len(opened) {
				err, host = host.addTo(r, rows), nil
			}
			opened = opened[:len(opened)-1]
		}
		if err != nil {
			return err
		}
	}
	if len(opened) > 0 {
		return r.fault(opened[len(opened)-1], "a { is not closed")
	}
	return nil
}

// missingSemicolon quotes only the first word, since the rest may be a key's secret.
func (r *reader) missingSemicolon(s statement) error {
	return r.fault(s.line, "a ; is missing in or after the statement that starts with %.80q", s.words[0])
}

func (h *dhcpdHost) read(r *reader, s statement) error {
	switch {
	case s.hasInside("hardware"), s.hasInside("fixed-address"):
		// Either word may be part of an expression, which follows an equals sign.
		if !slices.Contains(s.words, "=") {
			return r.missingSemicolon(s)
		}
	case s.startsWith("option", "host-name") && len(s.words) == 3:
		h.hostName = unquote(s.words[2])
	case s.startsWith("hardware", "ethernet"):
		if len(s.words) != 3 {
			return r.fault(s.line, "hardware ethernet takes one MAC and a ;")
		}
		h.mac = s.words[2]
		return h.once(r, s.line, "hardware ethernet")
	case s.startsWith("fixed-address"):
		if len(s.words) < 2 || len(s.words) > 2 && s.words[2] != "," {
			return r.fault(s.line, "fixed-address takes addresses with commas between them, and a ;")
		}
		for _, word := range s.words[1:] {
			if looksLikeAddress(word) {
				h.addresses = append(h.addresses, word)
			} else if word != "," {
				r.note(s.line, "did not look up %s, the address of host %s", word, h.label)
			}
		}
		return h.once(r, s.line, "fixed-address")
	}
	return nil
}

func (h *dhcpdHost) once(r *reader, line int, statement string) error {
	if h.statements[statement] {
		return r.fault(line, "host %s has a second %s", h.label, statement)
	}
	h.statements[statement] = true
	return nil
}

func (h *dhcpdHost) addTo(r *reader, rows map[string]int) error {
	if h.mac == "" {
		r.note(h.line, "skipped host %s: it has no hardware ethernet", h.label)
		return nil
	}
	name, ip := r.shortName(cmp.Or(h.hostName, h.label)), ""
	if len(h.addresses) > 0 {
		own := max(slices.IndexFunc(h.addresses, r.isOnSiteNetwork), 0)
		ip = h.addresses[own]
		h.addresses = slices.Delete(h.addresses, own, own+1)
	}
	// dhcpd takes one MAC in a declaration, so a machine with two ports has two declarations.
	key := strings.ToLower(name) + " " + ip
	row, seen := rows[key]
	if seen && r.isOnSiteNetwork(ip) && r.cell(row, "second_mac") == "" && !strings.EqualFold(r.cell(row, "mac"), h.mac) {
		r.note(h.line, "took %s as the second MAC of %s, since it has the same name and address", h.mac, name)
		r.setCell(row, "second_mac", h.mac)
		r.accountFor(h.mac)
	} else if err := r.add(h.line, name, h.mac, ip); err != nil {
		return err
	} else {
		row = len(r.table.Rows) - 1
		rows[key] = row
	}
	r.addAddresses(row, h.addresses...)
	return nil
}

func unquote(word string) string { return strings.Trim(word, `"`) }
