package apply

import (
	"errors"
	"strings"

	"muster/racks"
)

// Failures is the error of an apply that ran: the error of each service that failed, by name.
// Every other service was applied.
type Failures map[string]error

func (f Failures) Error() string {
	var lines []string
	for _, name := range racks.SortedKeys(f) {
		lines = append(lines, name+": "+f[name].Error())
	}
	return strings.Join(lines, "\n")
}

// Unwrap lets errors.Is look at each service's error.
func (f Failures) Unwrap() (errs []error) {
	for _, name := range racks.SortedKeys(f) {
		errs = append(errs, f[name])
	}
	return errs
}

func (f Failures) add(name string, err error) {
	if err != nil {
		f[name] = errors.Join(f[name], err)
	}
}

func (f Failures) orNil() error {
	if len(f) == 0 {
		return nil
	}
	return f
}

// Applied says whether the apply that returned err applied the named service.
func Applied(err error, name string) bool {
	var failures Failures
	return err == nil || (errors.As(err, &failures) && failures[name] == nil)
}
