package sge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/sge-port/units"
)

// A maintenance window is a queue calendar: the scheduler starts no job that would outlast a calendar's next closing,
// and qmaster closes and opens the queue on its own clock. An advance reservation would be refused on a node whose
// job overlaps it, and would know nothing of nodes added later.
//
// A queue has one calendar on a host. So muster's has all the windows of that host, and a copy of the admin's own calendar.
// Its name lists the windows and ends in the name of the admin's, which is all that is needed to put that back.

const (
	// replacingPrefix is for a calendar that stands where the admin's value did.
	replacingPrefix = "muster_windows"
	// addedPrefix is for the calendar of an override that muster added for a host.
	addedPrefix = "muster_host_windows"
	noCalendar  = "NONE"
)

var (
	calendarKind   = kind{"calendar", "-scall", "-scal", "-Acal", "-Mcal", "-dcal", parseObject("calendar_name -\nyear NONE\nweek NONE")}
	windowCalendar = regexp.MustCompile(`^(` + replacingPrefix + `|` + addedPrefix + `)((?:_[0-9]+)+)(?:\.(.+))?$`)
)

// calendarName says what a calendar holds. With no windows, it is the admin's own.
type calendarName struct {
	prefix string
	ids    []int
	own    string
}

func parseCalendarName(name string) calendarName {
	parts := windowCalendar.FindStringSubmatch(name)
	if parts == nil {
		return calendarName{own: name}
	}
	parsed := calendarName{prefix: parts[1], own: cmp.Or(parts[3], noCalendar)}
	for number := range strings.SplitSeq(parts[2][1:], "_") {
		id, _ := strconv.Atoi(number)
		parsed.ids = append(parsed.ids, id)
	}
	return parsed
}

func (n calendarName) String() string {
	if len(n.ids) == 0 {
		return n.own
	}
	name := n.prefix
	for _, id := range slices.Sorted(slices.Values(n.ids)) {
		name += "_" + strconv.Itoa(id)
	}
	if n.own != noCalendar {
		name += "." + n.own
	}
	return name
}

// calendarsOf reads a queue's attribute. The keys are short host names and host groups, and "" for the default.
func calendarsOf(queue object) map[string]calendarName {
	common, overrides := splitOverrides(queue.get("calendar"))
	names := map[string]calendarName{"": parseCalendarName(common)}
	for _, entry := range overrides {
		target, name, _ := strings.Cut(strings.Trim(entry, "[]"), "=")
		if !strings.HasPrefix(target, "@") {
			target = shortName(target)
		}
		names[target] = parseCalendarName(name)
	}
	return names
}

// span is a time in which a queue is closed.
type span struct{ from, to time.Time }

// merged joins spans that overlap or touch.
func merged(spans []span) (joined []span) {
	for _, s := range slices.SortedFunc(slices.Values(spans), func(a, b span) int { return a.from.Compare(b.from) }) {
		if last := len(joined) - 1; last < 0 || s.from.After(joined[last].to) {
			joined = append(joined, s)
		} else if s.to.After(joined[last].to) {
			joined[last].to = s.to
		}
	}
	return joined
}

// withSpans gives a copy of the admin's calendar, or of a blank one, that is also closed in the spans. zone is qmaster's.
func withSpans(own object, spans []span, zone *time.Location) object {
	year := slices.DeleteFunc(strings.Fields(own.get("year")), func(entry string) bool { return strings.EqualFold(entry, noCalendar) })
	isPlain := len(year) == 0 && strings.EqualFold(own.get("week"), noCalendar)
	var lastEnd time.Time
	for _, s := range merged(spans) {
		s.from, s.to = beforeRepeatedHour(s.from.In(zone)), s.to.In(zone)
		year = slices.DeleteFunc(year, s.isOpenedBy)
		// Until the clocks go forward, qmaster reckons the rest of that day in winter time, and would close an hour late.
		// An entry that ends as they do, and changes nothing, has it look again.
		if change, _ := s.from.ZoneBounds(); isPlain && clockChange(change) > 0 && s.from.Sub(change) < 24*time.Hour && lastEnd.Before(change.Add(-2*time.Second)) {
			year = append(year, yearEntry(change.Add(-2*time.Second), change.Add(-time.Second), "on"))
		}
		year, lastEnd = append(year, s.entries()...), s.to
	}
	return own.with("year", strings.Join(year, " "))
}

// clockChange is how far the clocks go forward at that moment.
func clockChange(at time.Time) time.Duration {
	_, before := at.Add(-time.Second).Zone()
	_, after := at.Zone()
	return time.Duration(after-before) * time.Second
}

// beforeRepeatedHour moves a start out of the hour that comes twice when the clocks go back, since a calendar cannot say which is meant.
func beforeRepeatedHour(start time.Time) time.Time {
	last, next := start.ZoneBounds()
	for _, change := range []time.Time{last, next} {
		if back := -clockChange(change); back > 0 && start.Sub(change).Abs() <= back {
			return change.Add(-back - time.Second)
		}
	}
	return start
}

const calendarDay = "2.1.2006"

// entries writes the span in pieces that each lie within one day and one offset from UTC. Whole days share an entry.
func (s span) entries() (entries []string) {
	firstWhole := ""
	for from := s.from; from.Before(s.to); {
		to := from.Add(24*time.Hour - sinceMidnight(from))
		// The bound is zero for a zone that never changes, and may be behind on the last day of a leap year.
		if _, change := from.ZoneBounds(); change.After(from) && change.Before(to) {
			to = change
		}
		if s.to.Before(to) {
			to = s.to
		}
		switch day := from.Format(calendarDay); {
		case to.Sub(from) < 24*time.Hour:
			entries, firstWhole = append(entries, yearEntry(from, to, "off")), ""
		case firstWhole == "":
			entries, firstWhole = append(entries, day+"=off"), day
		default:
			entries[len(entries)-1] = firstWhole + "-" + day + "=off"
		}
		from = to
	}
	return entries
}

func sinceMidnight(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration(hour*3600+minute*60+second) * time.Second
}

// yearEntry writes both times by the clock as it stands at the first, so the second may be 24:00:00.
func yearEntry(from, to time.Time, state string) string {
	return fmt.Sprintf("%s=%s-%s=%s", from.Format(calendarDay), units.Clock(sinceMidnight(from)), units.Clock(sinceMidnight(from)+to.Sub(from)), state)
}

// isOpenedBy says that an entry of the admin's, such as a holiday's, would keep the queue open on a day of the span.
// An entry for "on" overrules all others.
func (s span) isOpenedBy(entry string) bool {
	if !strings.HasSuffix(strings.ToLower(entry), "=on") {
		return false
	}
	days, _, _ := strings.Cut(entry, "=")
	return slices.ContainsFunc(strings.Split(days, ","), func(days string) bool {
		first, last, _ := strings.Cut(days, "-")
		from, to := s.parseDay(first), s.parseDay(cmp.Or(last, first))
		return from.IsZero() || to.IsZero() || from.Before(s.to) && to.AddDate(0, 0, 1).After(s.from)
	})
}

func (s span) parseDay(text string) time.Time {
	for _, layout := range []string{calendarDay, "2.Jan.2006", "2.January.2006"} {
		if day, err := time.ParseInLocation(layout, text, s.from.Location()); err == nil {
			return day
		}
	}
	return time.Time{}
}

const (
	// lookAhead is the seconds for which closingTime's answer must hold: a round of `muster auto`, and some.
	lookAhead = 90
	// mostEarly bounds how many seconds before a window its queues close.
	mostEarly = 600
)

// closingTime gives the second, at or a little before a window's start, at which its calendar is to close. It avoids two faults of Grid Engine's:
// a future entry that starts at midnight is missed; and the scheduler overlooks the closing on a host where a job's time ends in that very second.
// ends has those seconds for the running jobs. lengths has, longest first, the seconds of the waiting ones, any of which may start before the next look.
func closingTime(start, now time.Time, ends map[int64]bool, lengths []int64) time.Time {
	at := start.Unix()
	for _, length := range lengths {
		if soonest := now.Unix() + length; soonest <= at && at <= soonest+lookAhead && start.Unix()-soonest < mostEarly {
			at = soonest - 1
		}
	}
	for ends[at] || sinceMidnight(time.Unix(at, 0).In(start.Location())) == 0 {
		at--
	}
	return time.Unix(at, 0)
}
