// Package nodeset reads and writes sets of node names in ClusterShell's
// notation, such as r[01-04]n[01-32]!@broken.
package nodeset

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// MaxNodes is the most names that a set, or any term of it, may hold.
const MaxNodes = 100000

const (
	maxNameLength = 255
	// maxWork bounds the names handled over all terms, so that a long chain
	// of large terms is refused too.
	maxWork = 20 * MaxNodes

	operators = ",!&^"
	spaces    = " \t\r\n"
)

var errTooMany = fmt.Errorf("more than the limit of %d nodes", MaxNodes)

// Expand returns the names in expr, unique and in the order of Compare.
//
// The operators , (union), ! (difference), & (intersection) and ^ (symmetric
// difference) apply from left to right; white space between terms is a union.
// group gives the members of @name, and is asked for "all" to match the
// wildcards * and ?. It may be nil where there are no groups.
func Expand(expr string, group func(name string) ([]string, error)) ([]string, error) {
	names, err := (&evaluator{group: group}).evaluate(expr)
	if err != nil {
		if len(expr) > 60 {
			expr = expr[:60] + "..."
		}
		return nil, fmt.Errorf("node set %q: %w", expr, err)
	}
	return names, nil
}

type evaluator struct {
	group func(name string) ([]string, error)
	work  int
}

func (e *evaluator) evaluate(expr string) ([]string, error) {
	terms, err := splitTerms(expr)
	if err != nil {
		return nil, err
	}
	set := map[string]bool{}
	for _, term := range terms {
		names, err := e.resolve(term.text)
		if err != nil {
			return nil, err
		}
		if len(terms) == 1 {
			return names, nil
		}
		if set = combine(set, term.operator, names); len(set) > MaxNodes {
			return nil, errTooMany
		}
	}
	return slices.SortedFunc(maps.Keys(set), Compare), nil
}

// resolve returns the names of one term in a new slice, in order and each once.
func (e *evaluator) resolve(text string) ([]string, error) {
	patterns, err := expandBrackets(text)
	if err != nil {
		return nil, err
	}
	if err := e.charge(len(patterns)); err != nil {
		return nil, err
	}
	names := patterns
	if text[0] == '@' || strings.ContainsAny(text, "*?") {
		names = nil
		for _, pattern := range patterns {
			members, err := e.members(pattern)
			if err != nil {
				return nil, err
			}
			names = append(names, members...)
		}
	}
	slices.SortFunc(names, Compare)
	if names = slices.Compact(names); len(names) > MaxNodes {
		return nil, errTooMany
	}
	return names, nil
}

// members returns the nodes of a group, or those that match a wildcard.
func (e *evaluator) members(pattern string) ([]string, error) {
	name, isGroup := strings.CutPrefix(pattern, "@")
	if !isGroup || name == "*" {
		name = "all"
	}
	if name == "" {
		return nil, errors.New("@ needs a group's name")
	}
	if e.group == nil {
		return nil, fmt.Errorf("%q needs a site's groups, and there are none here", pattern)
	}
	members, err := e.group(name)
	if err != nil {
		return nil, err
	}
	if err := e.charge(len(members)); err != nil || isGroup {
		return members, err
	}
	var matches []string
	for _, member := range members {
		matched, err := path.Match(pattern, member)
		if err != nil {
			return nil, err
		}
		if matched {
			matches = append(matches, member)
		}
	}
	return matches, nil
}

func (e *evaluator) charge(names int) error {
	e.work += names
	if e.work > maxWork {
		return fmt.Errorf("its terms add up to more than the limit of %d names", maxWork)
	}
	return nil
}

// combine applies an operator in time that depends on names alone.
func combine(set map[string]bool, operator byte, names []string) map[string]bool {
	result := set
	if operator == '&' {
		result = map[string]bool{}
	}
	for _, name := range names {
		switch {
		case operator == ',', operator == '&' && set[name], operator == '^' && !set[name]:
			result[name] = true
		default:
			delete(result, name)
		}
	}
	return result
}

// A term is an operand with the operator before it.
type term struct {
	operator byte
	text     string
}

func splitTerms(expr string) ([]term, error) {
	rest := strings.Trim(expr, spaces)
	if rest == "" {
		return nil, errors.New("it is empty")
	}
	var terms []term
	for operator := byte(','); ; {
		end, err := termEnd(rest)
		if err != nil {
			return nil, err
		}
		if end == 0 {
			if rest != "" {
				operator = rest[0]
			}
			return nil, fmt.Errorf("%q needs nodes on both sides", operator)
		}
		terms = append(terms, term{operator, rest[:end]})
		if rest = strings.TrimLeft(rest[end:], spaces); rest == "" {
			return terms, nil
		}
		operator = ','
		if strings.IndexByte(operators, rest[0]) >= 0 {
			operator, rest = rest[0], strings.TrimLeft(rest[1:], spaces)
		}
	}
}

// termEnd returns the length of the first term, whose brackets it checks.
func termEnd(s string) (int, error) {
	for at := 0; at < len(s); at++ {
		switch c := s[at]; {
		case c == '[':
			length := strings.IndexAny(s[at+1:], "[]")
			if length < 0 || s[at+1+length] == '[' {
				return 0, errors.New("a [ is not closed")
			}
			at += length + 1
		case c == ']':
			return 0, errors.New("a ] has no [ before it")
		case strings.IndexByte(operators+spaces, c) >= 0:
			return at, nil
		}
	}
	return len(s), nil
}
