package imports

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

const (
	maxStatementWords = 10_000
	maxWordSize       = 64 << 10
	maxBraceDepth     = 100
)

// A statement is the words before a ; { or }. Its end is 0 at the end of the
// file, and " if a quote is left open.
type statement struct {
	line    int
	words   []string // a quoted string is one word, with its quotes
	end     byte
	tooLong bool // it was cut off at a limit
}

func (s statement) startsWith(keywords ...string) bool {
	return len(s.words) >= len(keywords) && slices.EqualFunc(s.words[:len(keywords)], keywords, strings.EqualFold)
}

func (s statement) hasInside(keyword string) bool {
	return len(s.words) > 1 && slices.ContainsFunc(s.words[1:], func(word string) bool { return strings.EqualFold(word, keyword) })
}

func dhcpdStatements(text string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		var s statement
		for line := 1; text != ""; {
			if len(s.words) == 0 {
				s.line = line
			}
			length := dhcpdTokenLength(text)
			if length == 0 {
				yield(statement{line: line, end: '"'})
				return
			}
			token := text[:length]
			text, line = text[length:], line+strings.Count(token, "\n")
			switch {
			case token == ";" || token == "{" || token == "}":
				s.end = token[0]
				if !yield(s) {
					return
				}
				s = statement{}
			case token[0] != '#' && strings.TrimSpace(token) != "":
				if len(s.words) == maxStatementWords || len(token) > maxWordSize {
					yield(statement{line: s.line, tooLong: true})
					return
				}
				s.words = append(s.words, token)
			}
		}
		yield(s)
	}
}

// dhcpdTokenLength measures the word, string, comment, mark or white space that
// text starts with. It is 0 for a string that its line does not close.
func dhcpdTokenLength(text string) int {
	const marks = `;{},=`
	endsAt := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(marks+`#"`, r) }
	switch first := text[0]; {
	case strings.IndexByte(marks, first) >= 0:
		return 1
	case first == '"':
		for i := 1; i < len(text) && text[i] != '\n'; i++ {
			switch text[i] {
			case '\\':
				i++
			case '"':
				return i + 1
			}
		}
		return 0
	case first == '#':
		endsAt = func(r rune) bool { return r == '\n' }
	}
	if space := len(text) - len(strings.TrimLeftFunc(text, unicode.IsSpace)); space > 0 {
		return space
	}
	if end := strings.IndexFunc(text, endsAt); end > 0 {
		return end
	}
	return len(text)
}
