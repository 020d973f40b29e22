package accounts

import (
	"fmt"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
)

// dateLayouts leave out 01/02/2027, which is in January or February by country.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "2006-1-2 15:04", "2006-1-2 15:04:05", "2006-1-2T15:04:05",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006",
}

// ParseExpiry reads a day. "never" gives the zero date.
func ParseExpiry(text string) (toml.LocalDate, error) {
	if strings.EqualFold(text, "never") {
		return toml.LocalDate{}, nil
	}
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil && day.Year() >= 1970 {
			return DateOf(day), nil
		}
	}
	return toml.LocalDate{}, fmt.Errorf("the expiry date %.40q is neither a day, written YYYY-MM-DD, nor never", text)
}

// DateOf gives the day of a time, in that time's zone.
func DateOf(t time.Time) toml.LocalDate {
	return toml.LocalDate{Year: t.Year(), Month: int(t.Month()), Day: t.Day()}
}
