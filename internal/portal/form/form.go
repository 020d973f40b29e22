// Package form reads the files that describe the portal's forms, and checks what a user types into one.
package form

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

// maxSize is the limit of a form's file.
const maxSize = 256 << 10

// Form is a form's file.
type Form struct {
	Title       string  `toml:"title" json:"title,omitempty"`
	Description string  `toml:"description" json:"description,omitempty"`
	Script      string  `toml:"script" json:"script,omitempty"`
	Job         Job     `toml:"job" json:"job"`
	Fields      []Field `toml:"field" json:"fields"`
}

// Job is the [job] table: what the job asks for unless the user changes it.
type Job struct {
	Time     string `toml:"time" json:"time,omitempty"`
	Cores    *int   `toml:"cores" json:"cores,omitempty"`
	Memory   string `toml:"memory" json:"memory,omitempty"`
	Queue    string `toml:"queue" json:"queue,omitempty"`
	Project  string `toml:"project" json:"project,omitempty"`
	Parallel string `toml:"parallel" json:"parallel,omitempty"` // smp if empty, mpi, or none
}

// Parse reads the text of the file at path. The error has a line for each fault, with its place.
func Parse(path, text string) (*Form, error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	form := &Form{}
	if err := racks.DecodeTOML(path, text, form); err != nil {
		// The decoder names only the first byte of such a character.
		if message := err.Error(); strings.Contains(message, "U+00C2") || strings.Contains(message, "U+00E2") {
			err = fmt.Errorf("%w; look for a no-break space or a curly quote, as in text from a web page", err)
		}
		return nil, err
	}
	lines := keyLines(text)
	var faults []error
	form.check(func(key string, err error) {
		if err != nil {
			faults = append(faults, fmt.Errorf("%s:%d: %.300s", path, lines.of(key), err))
		}
	})
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return form, nil
}

// Read is Parse for a file.
func Read(path string) (*Form, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > maxSize:
		return nil, fmt.Errorf("%s: larger than the limit of %d KiB", path, maxSize>>10)
	}
	text, err := racks.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// bourneShell matches the first line of a script that can read the fields' file.
var bourneShell = regexp.MustCompile(`^#! *\S*(/|/env +)(sh|bash|dash|ksh)(\s|$)`)

// check reports each fault with its key, and fills in what the file left out.
func (f *Form) check(report func(key string, err error)) {
	if f.Title = strings.TrimSpace(f.Title); f.Title == "" {
		report("title", errors.New(`the form needs a title, such as title = "Solver", above the first table`))
	}
	switch f.Script = strings.TrimSpace(f.Script); {
	case f.Script == "":
		report("script", errors.New("the form needs a script, between ''' and ''', above the first table"))
	case !strings.HasPrefix(f.Script, "#!"):
		f.Script = "#!/bin/sh\n" + f.Script
	case !bourneShell.MatchString(f.Script):
		report("script", errors.New("the script must be for sh, bash, dash or ksh; it can run a program in any language"))
	}
	if f.Job.Parallel = strings.ToLower(f.Job.Parallel); !slices.Contains([]string{"", "smp", "mpi", "none"}, f.Job.Parallel) {
		report("job.parallel", fmt.Errorf(`job.parallel is "smp", "mpi" or "none", not %q`, f.Job.Parallel))
	}
	if f.Job.Parallel == "none" && f.Job.Cores != nil && *f.Job.Cores != 1 {
		report("job.cores", errors.New(`job.cores must be 1 where job.parallel is "none"`))
	}
	_, faults := Options(f.Defaults())
	for _, name := range racks.SortedKeys(faults) {
		report("job."+name, fmt.Errorf("job.%s: %s", name, faults[name]))
	}
	for i := range f.Fields {
		field := &f.Fields[i]
		reportField := func(key string, format string, args ...any) {
			report(fmt.Sprintf("field.%d.%s", i, key), fmt.Errorf("field %q: %s", field.Name, fmt.Sprintf(format, args...)))
		}
		if slices.ContainsFunc(f.Fields[:i], func(other Field) bool { return other.Name == field.Name }) {
			reportField("name", "another field has this name")
		}
		field.check(reportField)
	}
}

var fieldName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

func (f *Field) check(report func(key, format string, args ...any)) {
	// The variables that steer a shell, the loader and the scheduler are all in capitals.
	if !fieldName.MatchString(f.Name) {
		report("name", "name is the script's variable: up to 40 of a-z, 0-9 and _, starting with a letter")
	}
	if f.Label == "" {
		f.Label = f.Name
	}
	if f.Type = strings.ToLower(f.Type); f.Type == "" && f.Choices != nil {
		f.Type = Choice
	} else if f.Type == "" {
		f.Type = Text
	}
	if !slices.Contains(types, f.Type) {
		report("type", "type is one of %s, not %q", strings.Join(types, ", "), f.Type)
		return
	}
	if (f.Type == Choice) != (len(f.Choices) > 0) {
		report("choices", `type = "choice" and a list of choices go together`)
		return
	}
	for _, choice := range f.Choices {
		if clean, err := (Field{Type: Text, Required: true}).Clean(choice); err != nil || clean != choice {
			report("choices", "the choice %q must be one line of text, with no space at either end", choice)
		}
	}
	for _, bound := range []struct {
		key   string
		value *float64
	}{{"min", f.Min}, {"max", f.Max}} {
		if bound.value != nil && (f.Type != Integer && f.Type != Number || math.IsNaN(*bound.value)) {
			report(bound.key, "%s is a number, for the types integer and number", bound.key)
		}
	}
	if f.Min != nil && f.Max != nil && *f.Min > *f.Max {
		report("min", "min is over max")
	}
	switch value := f.Default.(type) {
	case nil:
	case string, bool, int64, float64:
		if _, err := f.Clean(f.initial()); err != nil && value != "" && value != false {
			report("default", "default: %v", err)
		}
	default:
		report("default", "default must be text in quotes, a number, true or false")
	}
}

// Defaults gives what a new form shows, by the names of its inputs.
func (f *Form) Defaults() Values {
	values := Values{Time: f.Job.Time, Memory: f.Job.Memory, Queue: f.Job.Queue, Project: f.Job.Project, Parallel: f.Job.Parallel}
	if f.Job.Cores != nil {
		values[Cores] = strconv.Itoa(*f.Job.Cores)
	}
	for _, field := range f.Fields {
		values[field.Input()] = field.initial()
	}
	return values
}
