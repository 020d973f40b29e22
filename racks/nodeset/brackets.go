package nodeset

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

var errLongName = fmt.Errorf("a name is longer than the limit of %d characters", maxNameLength)

// expandBrackets lists the names of one term, whose brackets are balanced.
// It counts them before it makes any.
func expandBrackets(text string) ([]string, error) {
	var (
		literals []string
		lists    [][]span
		total    = uint64(1)
		longest  = 0
	)
	for {
		literal, rest, found := strings.Cut(text, "[")
		literals = append(literals, literal)
		longest += len(literal)
		if longest > maxNameLength {
			return nil, errLongName
		}
		if !found {
			break
		}
		var inside string
		inside, text, _ = strings.Cut(rest, "]")
		if strings.HasPrefix(text, "[") {
			return nil, errors.New("two ranges need something between them")
		}
		spans, count, width, err := parseSpans(inside)
		if err != nil {
			return nil, err
		}
		if total *= count; total > MaxNodes {
			return nil, errTooMany
		}
		lists, longest = append(lists, spans), longest+width
	}

	names := []string{literals[0]}
	for i, spans := range lists {
		var numbers []string
		for _, s := range spans {
			numbers = s.appendNumbers(numbers)
		}
		longer := make([]string, 0, len(names)*len(numbers))
		for _, name := range names {
			for _, number := range numbers {
				longer = append(longer, name+number+literals[i+1])
			}
		}
		names = longer
	}
	return names, nil
}

// A span is one FIRST-LAST/STEP between brackets.
type span struct {
	first, step, count uint64
	pad                int
}

func (s span) appendNumbers(numbers []string) []string {
	for i := range s.count {
		number := strconv.FormatUint(s.first+i*s.step, 10)
		numbers = append(numbers, strings.Repeat("0", max(0, s.pad-len(number)))+number)
	}
	return numbers
}

// parseSpans also returns how many numbers there are, and the most digits of any.
func parseSpans(list string) (spans []span, count uint64, width int, err error) {
	for text := range strings.SplitSeq(list, ",") {
		s, digits, err := parseSpan(strings.Trim(text, spaces))
		if err != nil {
			return nil, 0, 0, err
		}
		count += s.count
		if count > MaxNodes {
			return nil, 0, 0, errTooMany
		}
		spans, width = append(spans, s), max(width, digits)
	}
	return spans, count, width, nil
}

func parseSpan(text string) (s span, digits int, err error) {
	bounds, stepText, stepped := strings.Cut(text, "/")
	firstText, lastText, ranged := strings.Cut(bounds, "-")
	firstText, lastText = strings.Trim(firstText, spaces), strings.Trim(lastText, spaces)
	if !ranged {
		lastText = firstText
	}
	if !stepped {
		stepText = "1"
	}
	first, firstErr := strconv.ParseUint(firstText, 10, 63)
	last, lastErr := strconv.ParseUint(lastText, 10, 63)
	step, stepErr := strconv.ParseUint(strings.Trim(stepText, spaces), 10, 63)
	switch err := errors.Join(firstErr, lastErr, stepErr); {
	case errors.Is(err, strconv.ErrRange):
		return s, 0, fmt.Errorf("a number in %.40q is past the limit of %d digits", text, maxDigits)
	case err != nil, stepped && !ranged:
		return s, 0, fmt.Errorf("%.40q is not a number or a range such as 1-9 or 1-9/2", text)
	case first > last:
		return s, 0, fmt.Errorf("the range %.40q runs backwards", text)
	case step == 0:
		return s, 0, fmt.Errorf("the range %.40q has a step of 0", text)
	case (isPadded(firstText) || isPadded(lastText)) && len(firstText) != len(lastText):
		return s, 0, fmt.Errorf("the ends of %.40q are padded to different widths", text)
	}
	return span{first: first, step: step, count: (last-first)/step + 1, pad: len(firstText)}, len(lastText), nil
}

func isPadded(number string) bool { return len(number) > 1 && number[0] == '0' }
