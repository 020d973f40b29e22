package accounting

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"time"

	"muster/sge-port/units"
)

// EventKind is what qmaster logged of a job.
type EventKind int

const (
	// Deleted is a qdel. qmaster logs it only at the level log_info.
	Deleted EventKind = iota
	// Failed is a run that did not start, or that a signal ended.
	Failed
	// PartFailed is a parallel job that qmaster killed because one of its processes failed.
	PartFailed
	// Ended is logged for every run at log_info. It shows that a qdel would have been logged too.
	Ended
	// LostAndRequeued and LostAndEnded are a run whose node went down. They come from Losses.
	LostAndRequeued
	LostAndEnded
)

// Event is a line of qmaster's log.
type Event struct {
	Kind EventKind
	Time int64
	ID   int
	// Tasks is empty for the whole job. One that is no array is task 1 here.
	Tasks units.Tasks
	// Text is who deleted the job, why it failed, or the part that failed.
	Text string
}

// Covers says that the event is about that task of the job.
func (e Event) Covers(task int) bool { return e.Tasks == "" || e.Tasks.Has(max(task, 1)) }

const deletion = `^(?P<text>\S+) (?:has deleted|has registered the|forced the deletion of) `

// The messages are those of msg_qmaster.h. Each has a word that the others lack, which is quicker to look for.
var eventPatterns = []struct {
	kind    EventKind
	word    string
	pattern *regexp.Regexp
}{
	{Ended, "removing trigger", regexp.MustCompile(`^removing trigger to terminate job (?P<id>\d+)\.(?P<tasks>\d+)`)},
	{Failed, " failed on host ", regexp.MustCompile(`^job (?P<id>\d+)\.(?P<tasks>\d+) failed on host .*? because: (?P<text>.*)`)},
	{PartFailed, "tightly integrated", regexp.MustCompile(`^tightly integrated parallel task (?P<id>\d+)\.(?P<tasks>\d+) task (?P<text>\S+) failed`)},
	{Deleted, " delet", regexp.MustCompile(deletion + `job (?P<id>\d+)`)},
	{Deleted, " delet", regexp.MustCompile(deletion + `job-array task (?P<id>\d+)\.(?P<tasks>\d+)`)},
	{Deleted, " delet", regexp.MustCompile(deletion + `job-array tasks (?P<tasks>.+) of job (?P<id>\d+)`)},
}

// splitLogLine takes apart TIME|THREAD|HOST|LEVEL|MESSAGE.
func splitLogLine(line []byte) (stamp, message []byte) {
	if fields := bytes.SplitN(line, []byte("|"), 5); len(fields) == 5 {
		return fields[0], fields[4]
	}
	return nil, nil
}

func logTime(stamp []byte) int64 {
	moment, err := time.ParseInLocation("01/02/2006 15:04:05", string(stamp), time.Local)
	if err != nil {
		return 0
	}
	return moment.Unix()
}

func parseEvent(line []byte) (Event, bool) {
	for _, known := range eventPatterns {
		if !bytes.Contains(line, []byte(known.word)) {
			continue
		}
		stamp, message := splitLogLine(line)
		match := known.pattern.FindSubmatch(message)
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := known.pattern.SubexpIndex(name); i > 0 {
				return string(match[i])
			}
			return ""
		}
		id, _ := strconv.Atoi(group("id"))
		return Event{known.kind, logTime(stamp), id, units.Tasks(group("tasks")), group("text")}, true
	}
	return Event{}, false
}

// zoneSlack allows for a reader whose time zone is not qmaster's, since the log names none.
const zoneSlack = 26 * 3600

// Events gives the log's events and the losses since about that Unix time, in no order: those of one job, or with an id of 0, all but Ended.
func (p Paths) Events(id int, since int64) (events []Event, _ error) {
	mark := []byte(" " + strconv.Itoa(id))
	err := search(p.Log, func(line []byte) {
		if id > 0 && !bytes.Contains(line, mark) || id == 0 && bytes.Contains(line, []byte(eventPatterns[0].word)) {
			return
		}
		if event, ok := parseEvent(line); ok && (id == 0 || event.ID == id) && event.Time >= since-zoneSlack {
			events = append(events, event)
		}
	}, func(last []byte) bool {
		stamp, _ := splitLogLine(last)
		moment := logTime(stamp)
		return moment > 0 && moment < since-zoneSlack
	})
	losses, lossesErr := p.LossesSince(id, since)
	return append(events, losses...), errors.Join(err, lossesErr)
}
