package form

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// The inputs that say what a job asks the scheduler for.
const (
	Time     = "time"
	Cores    = "cores"
	Parallel = "parallel"
	Memory   = "memory"
	Queue    = "queue"
	Project  = "project"
)

// schedulerName is stricter than Grid Engine: no list, pattern or option passes.
var schedulerName = regexp.MustCompile(`^\w[\w.+-]{0,511}$`)

// Options gives qsub's options for what the values ask. An empty value asks nothing, so the script's own option holds.
func Options(values Values) (options []string, _ Faults) {
	faults := Faults{}
	read := func(input string, parse func(string) ([]string, error)) {
		if typed := strings.TrimSpace(values[input]); typed != "" {
			more, err := parse(typed)
			if err != nil {
				faults[input] = err.Error()
			}
			options = append(options, more...)
		}
	}
	named := func(option string) func(string) ([]string, error) {
		return func(name string) ([]string, error) {
			if !schedulerName.MatchString(name) {
				return nil, fmt.Errorf("%.40q is not a name that the scheduler could have", name)
			}
			return []string{option, name}, nil
		}
	}
	read(Time, func(typed string) ([]string, error) {
		seconds, err := parseTime(typed)
		return []string{"-l", fmt.Sprintf("h_rt=%d", seconds)}, err
	})
	read(Cores, func(typed string) ([]string, error) {
		cores, err := Field{Type: Integer, Min: new(1.0), Max: new(1e6)}.Clean(typed)
		if values[Parallel] == "mpi" {
			return []string{"-pe", "mpi", cores}, err
		}
		return []string{"-pe", "smp", cores}, err
	})
	read(Memory, func(typed string) ([]string, error) {
		bytes, err := ParseSize(typed)
		return []string{"-l", fmt.Sprintf("h_vmem=%dM", (bytes+1<<20-1)>>20)}, err
	})
	read(Queue, named("-q"))
	read(Project, named("-P"))
	if len(faults) > 0 {
		return nil, faults
	}
	return options, faults
}

var (
	clockTime = regexp.MustCompile(`^([0-9]{1,6}):([0-5]?[0-9]):([0-5]?[0-9])$`)
	timePart  = regexp.MustCompile(`^([0-9]{1,9}(?:\.[0-9]+)?) *(d(?:ays?)?|h(?:ours?|rs?)?|m(?:inutes?|ins?)?|s(?:econds?|ecs?)?) *`)
	size      = regexp.MustCompile(`^([0-9]{1,7}(?:\.[0-9]+)?) *([kmgt])(?:i?b)?$`)
)

// parseTime refuses 30 and 2:30, which mean different things to different schedulers.
func parseTime(typed string) (int64, error) {
	rest := clockTime.ReplaceAllString(strings.ToLower(typed), "${1}h${2}m${3}s")
	seconds := 0.0
	for rest != "" {
		part := timePart.FindStringSubmatch(rest)
		if part == nil {
			return 0, fmt.Errorf("%.40q is not a time with its unit, such as 30m, 2h, 1d 12h or 2:30:00", typed)
		}
		count, _ := strconv.ParseFloat(part[1], 64)
		seconds += count * map[byte]float64{'d': 86400, 'h': 3600, 'm': 60, 's': 1}[part[2][0]]
		rest = rest[len(part[0]):]
	}
	if seconds < 1 || seconds > 3650*86400 {
		return 0, errors.New("this must be from 1s to 3650d")
	}
	return int64(math.Round(seconds)), nil
}

// ParseSize reads a size such as 500M or 1.5 GB. K is 1024.
func ParseSize(typed string) (bytes int64, _ error) {
	part := size.FindStringSubmatch(strings.ToLower(typed))
	if part == nil {
		return 0, fmt.Errorf("%.40q is not a size with its unit, such as 500M or 1.5G", typed)
	}
	count, _ := strconv.ParseFloat(part[1], 64)
	count *= math.Pow(1024, float64(1+strings.Index("kmgt", part[2])))
	if count < 1 || count > 1<<50 {
		return 0, errors.New("this must be over 0, and at most 1024T")
	}
	return int64(count), nil
}
