package maintenance

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/state/windows"
	"muster/sge-port/units"
)

const (
	day = 24 * time.Hour
	// furthest is how long the scheduler takes a job with no time limit to last. It would let one start before a later window.
	furthest = 365 * day
	longest  = 90 * day
)

var (
	lengthPart  = regexp.MustCompile(`^([0-9]{1,9}(?:\.[0-9]{1,9})?) *([a-z]+),? *`)
	clockLength = regexp.MustCompile(`^[0-9]{1,6}:[0-5][0-9]:[0-5][0-9]$`)
	lengthUnits = map[string]time.Duration{
		"s sec secs second seconds": time.Second, "m min mins minute minutes": time.Minute,
		"h hr hrs hour hours": time.Hour, "d day days": day, "w week weeks": 7 * day,
	}
)

// ParseLength reads how long a window lasts: 4h, 1h30m, 2 days, or 4:00:00 as for -l h_rt.
func ParseLength(text string) (time.Duration, error) {
	length, ok := parseLength(text)
	switch {
	case !ok:
		return 0, fmt.Errorf("%.60q is not a length of time; give one such as 90m, 4h, 2d or 4:00:00", text)
	case length < time.Second || length > longest:
		return 0, fmt.Errorf("a window lasts from a second to %s, not %.60s; `muster drain` keeps nodes out for longer", units.Span(longest), text)
	}
	return length, nil
}

func parseLength(text string) (length time.Duration, ok bool) {
	text = strings.ToLower(strings.TrimSpace(text))
	if clockLength.MatchString(text) {
		return units.Duration(text), true
	}
	seconds := 0.0
	for part := lengthPart.FindStringSubmatch(text); part != nil; part = lengthPart.FindStringSubmatch(text) {
		count, _ := strconv.ParseFloat(part[1], 64)
		text, ok = text[len(part[0]):], false
		for names, unit := range lengthUnits {
			if slices.Contains(strings.Fields(names), part[2]) {
				seconds, ok = seconds+count*unit.Seconds(), true
			}
		}
		if !ok {
			break
		}
	}
	return time.Duration(min(seconds, 10*furthest.Seconds())) * time.Second, ok && text == ""
}

// ParseStart reads a window's start, in the zone of now unless the text names another.
func ParseStart(text string, now time.Time) (time.Time, error) {
	now = now.Truncate(time.Second)
	start, err := parseStart(strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " ")), now)
	switch start = start.In(now.Location()); {
	case err != nil:
		return time.Time{}, fmt.Errorf("%.60q: %w", text, err)
	case start.Before(now.Truncate(time.Minute)):
		return time.Time{}, fmt.Errorf("%s has passed: it is %s; --at now starts a window at once", windows.Format(start), windows.Format(now.Truncate(time.Minute)))
	case start.Sub(now) > furthest:
		return time.Time{}, fmt.Errorf("%s is more than a year away", windows.Format(start))
	case start.Before(now):
		return now, nil
	}
	return start, nil
}

var (
	errNoTime = errors.New("give a time such as '2030-03-16 08:00', 'sat 8am', 'tomorrow 18:30', 18:30, +2h or now")
	// moment is a day, a time of day and a zone, of which only the time is needed.
	moment  = regexp.MustCompile(`^(?:(.*?)(?: at | |t))??([0-9]{1,2}(?::[0-9]{2}){1,2}(?: ?[ap]m)?|[0-9]{1,2} ?[ap]m|noon) ?([a-z]{1,5}|[+-][0-9:]{2,5})?$`)
	ordinal = regexp.MustCompile(`([0-9])(st|nd|rd|th)\b`)
)

func parseStart(text string, now time.Time) (time.Time, error) {
	if text == "now" {
		return now, nil
	}
	for _, prefix := range []string{"+", "in "} {
		if rest, relative := strings.CutPrefix(text, prefix); relative {
			if length, ok := parseLength(rest); ok {
				return now.Add(length), nil
			}
		}
	}
	parts := moment.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, errNoTime
	}
	clock, ok := parseAny(strings.NewReplacer(" ", "", "noon", "12:00").Replace(parts[2]), "15:04", "15:04:05", "3pm", "3:04pm", "3:04:05pm")
	if !ok {
		return time.Time{}, fmt.Errorf("%s is no time of day", parts[2])
	}
	zone, abbreviation := now.Location(), parts[3]
	if offset, ok := parseAny(strings.NewReplacer("utc", "Z", "gmt", "Z", "z", "Z").Replace(abbreviation), "Z07:00", "Z0700", "Z07"); ok {
		_, seconds := offset.Zone()
		zone, abbreviation = time.FixedZone(parts[3], seconds), ""
	}
	// Wall times are kept as if they were UTC's until the day is known.
	here := now.In(zone)
	today := time.Date(here.Year(), here.Month(), here.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, time.UTC)
	wall, err := parseDay(parts[1], today, today.Format("15:04") < here.Format("15:04"))
	if err != nil {
		return time.Time{}, err
	}
	return inZone(wall, zone, abbreviation)
}

func parseAny(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

// parseDay moves today, which has the time of day, to the day that is meant. Of a weekday, or a date with no year, that is the next.
func parseDay(text string, today time.Time, timeHasPassed bool) (time.Time, error) {
	soonest := today
	if timeHasPassed {
		soonest = today.AddDate(0, 0, 1)
	}
	switch text {
	case "":
		return soonest, nil
	case "today":
		return today, nil
	case "tomorrow":
		return today.AddDate(0, 0, 1), nil
	}
	if first, rest, _ := strings.Cut(text, " "); len(first) >= 3 {
		for ahead := range 7 {
			next := soonest.AddDate(0, 0, ahead)
			if !strings.HasPrefix(strings.ToLower(next.Weekday().String()), first) {
				continue
			} else if rest == "" {
				return next, nil
			}
			date, err := parseDate(rest, today)
			if err == nil && date.Weekday() != next.Weekday() {
				err = fmt.Errorf("%s is a %s", date.Format(time.DateOnly), date.Weekday())
			}
			return date, err
		}
	}
	return parseDate(text, today)
}

func parseDate(text string, today time.Time) (time.Time, error) {
	date, ok := parseAny(ordinal.ReplaceAllString(text, "$1"), "2006-1-2", "2006/1/2",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2 Jan", "2 January", "Jan 2", "January 2")
	year := cmp.Or(date.Year(), today.Year())
	if date.Year() == 0 && date.Format("0102") < today.Format("0102") {
		year++
	}
	wall := time.Date(year, date.Month(), date.Day(), today.Hour(), today.Minute(), today.Second(), 0, time.UTC)
	if !ok || wall.Day() != date.Day() {
		return time.Time{}, errors.New("the day must be a date such as 2030-03-16 or 16 Mar, a weekday, today or tomorrow")
	}
	return wall, nil
}

// inZone gives the one moment at which the zone's clocks show that time, under the abbreviation if there is one.
func inZone(wall time.Time, zone *time.Location, abbreviation string) (time.Time, error) {
	var found []time.Time
	var names []string
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		name, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		if at.Format(time.DateTime) != wall.Format(time.DateTime) || slices.ContainsFunc(found, at.Equal) {
			continue
		}
		if strings.EqualFold(name, abbreviation) {
			return at, nil
		}
		found, names = append(found, at), append(names, name)
	}
	switch {
	case len(found) == 0:
		return time.Time{}, errors.New("the clocks go forward past that time on that day")
	case abbreviation != "":
		return time.Time{}, fmt.Errorf("the site's clocks are on %s then; for another zone, give UTC or an offset such as -05:00", strings.Join(names, " or "))
	case len(found) > 1:
		return time.Time{}, fmt.Errorf("the clocks go back on that day, so that time comes twice; add %s", strings.Join(names, " or "))
	}
	return found[0], nil
}
