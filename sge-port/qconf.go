package sge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// Cell drives a Grid Engine cell, through its commands only.
type Cell struct {
	root   string
	spool  []string
	queues []string // the site's
}

// CellOf gives the site's cell.
func CellOf(site *racks.Site) Cell {
	return Cell{site.Platform.SGERoot, site.Platform.SGEState, queueNames(site)}
}

// Run runs one of the scheduler's commands. It fails with service.ErrHung if qmaster is stopped or hung.
func (c Cell) Run(ctx context.Context, argv ...string) (string, error) {
	started := time.Now()
	out, err := c.runWatched(ctx, argv)
	if changesCell(argv) { // one that fails may have done a part
		err = errors.Join(err, c.syncSpool(started))
	}
	return out, err
}

func (c Cell) environment() []string {
	// As an editor, cat prints the template of a new object and leaves it unchanged, so nothing is added.
	return []string{"SGE_ROOT=" + c.root, "SGE_CELL=default", "SGE_SINGLE_LINE=1", "EDITOR=cat"}
}

// unanswered names qmaster in the failure of a question.
func unanswered(err error) error {
	if errors.Is(err, service.ErrHung) {
		return err
	}
	return fmt.Errorf("qmaster does not answer: %w", err)
}

var emptyList = regexp.MustCompile(`no .* defined`)

// list runs an option of qconf's that lists names. qconf takes an empty list for an error.
func (c Cell) list(ctx context.Context, option ...string) ([]string, error) {
	out, err := c.Run(ctx, append([]string{"qconf"}, option...)...)
	if err != nil && emptyList.MatchString(err.Error()) {
		return nil, nil
	}
	return strings.Fields(out), err
}

// attribute is a line of an object as qconf prints it.
type attribute struct{ name, value string }

// object is a queue, host or other entry in the scheduler. muster edits dumps of
// live objects, since the attributes that a file must have differ between Grid Engines.
type object []attribute

func parseObject(dump string) (o object) {
	for line := range strings.Lines(strings.ReplaceAll(dump, "\\\n", "")) {
		if fields := strings.Fields(line); len(fields) > 1 && !strings.HasPrefix(line, "#") {
			o = append(o, attribute{fields[0], strings.Join(fields[1:], " ")})
		}
	}
	return o
}

func (o object) get(name string) string {
	if i := slices.IndexFunc(o, func(a attribute) bool { return a.name == name }); i >= 0 {
		return o[i].value
	}
	return ""
}

// with gives a copy with one value changed. An attribute that this Grid Engine lacks is left out.
func (o object) with(name, value string) object {
	changed := slices.Clone(o)
	for i := range changed {
		if changed[i].name == name {
			changed[i].value = value
		}
	}
	return changed
}

func (o object) String() string {
	var text strings.Builder
	for _, a := range o {
		text.WriteString(a.name + " " + a.value + "\n")
	}
	return text.String()
}

// template gives a new object with this Grid Engine's defaults.
func (c Cell) template(ctx context.Context, arguments ...string) (object, error) {
	out, err := c.Run(ctx, append([]string{"qconf"}, arguments...)...)
	if o := parseObject(out); len(o) > 1 {
		return o, nil
	}
	return nil, fmt.Errorf("qconf %s printed no template: %w", strings.Join(arguments, " "), err)
}

// upload is an option of qconf's that takes a file, with that file's name and text.
type upload struct{ option, name, text string }

// batchSize keeps a command line well within every system's limit.
const batchSize = 1000

// send makes many changes in few calls: a call costs a hundred times what a change does.
func (c Cell) send(ctx context.Context, uploads []upload) error {
	if len(uploads) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "muster-qconf")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for batch := range slices.Chunk(uploads, batchSize) {
		argv := []string{"qconf"}
		for _, u := range batch {
			path := filepath.Join(dir, u.name)
			if err := os.WriteFile(path, []byte(u.text), 0o600); err != nil {
				return err
			}
			argv = append(argv, u.option, path)
			if u.option == "-Mrqs" { // without the name, it would replace every quota
				argv = append(argv, u.name)
			}
		}
		if _, err := c.Run(ctx, argv...); err != nil {
			return err
		}
	}
	return nil
}

// members splits a list attribute.
func members(value string) []string {
	if strings.EqualFold(value, "none") {
		return nil
	}
	return strings.FieldsFunc(value, func(r rune) bool { return r == ' ' || r == ',' })
}

func shortName(host string) string {
	name, _, _ := strings.Cut(strings.ToLower(host), ".")
	return name
}
