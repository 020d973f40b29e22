package story

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"muster/internal/command"
	"muster/sge-port/accounting"
)

// hostPrefix is the HOST: that a path of -o or -e may have.
var hostPrefix = regexp.MustCompile(`^[\w.-]*:`)

// findFiles names the files as execd and the shepherd do. A job from before submissions were noted has no command, and gets none.
func (s *Story) findFiles(ctx context.Context, job accounting.Submission) {
	if job.Command == "" {
		return
	}
	// os/user would not know an account from NIS.
	entry, _ := command.Run(ctx, "getent", "passwd", job.Owner)
	home := "~" + job.Owner
	if fields := strings.Split(entry, ":"); len(fields) >= 7 {
		home = fields[len(fields)-2]
	}
	task, suffix, node := "undefined", strconv.Itoa(s.ID), "$HOSTNAME"
	if s.ShownTask > 0 {
		task = strconv.Itoa(s.ShownTask)
		suffix += "." + task
	}
	if len(s.Nodes) == 1 {
		node = s.Nodes[0]
	}
	variables := strings.NewReplacer("$HOME", home, "$USER", job.Owner, "$JOB_ID", strconv.Itoa(s.ID), "$JOB_NAME", s.Name, "$TASK_ID", task, "$HOSTNAME", node, "$$", "$")
	resolve := func(path, from string) string {
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = "$HOME" + path[1:]
		}
		if path = variables.Replace(path); filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(from, path)
	}
	s.Directory, s.Command = resolve(job.Directory, home), job.Command
	file := func(option, letter string) string {
		path := resolve(hostPrefix.ReplaceAllString(option, ""), s.Directory)
		if info, err := os.Stat(path); option == "" || strings.HasSuffix(option, "/") || err == nil && info.IsDir() {
			return filepath.Join(path, s.Name+"."+letter+suffix)
		}
		return path
	}
	if s.Output, s.Errors = file(job.Output, "o"), file(job.Errors, "e"); job.Joined {
		s.Errors = s.Output
	}
	_, err := os.Stat(s.Output)
	s.NoOutput = !s.Started.IsZero() && errors.Is(err, fs.ErrNotExist)
}

const (
	tailBytes, shownLines, longestLine = 8 << 10, 5, 200
)

// noMemory matches what C, C++, Fortran, Python, R, Java, Perl, awk and the dynamic linker say when they are refused memory.
var noMemory = regexp.MustCompile(`(?i)cannot allocate|out of memory|bad_alloc|MemoryError|memory exhausted|unable to allocate|insufficient (virtual )?memory|` +
	`could not reserve enough space|allocation would exceed|failed to map segment|mmap .*failed|out of space`)

// ReadOutput adds the last lines of a job that went wrong, and what they show. It is for the job's owner alone.
func (s *Story) ReadOutput() {
	if s.Outcome == "" || slices.Contains([]Outcome{Succeeded, Deleted, NotStarted, Unknown}, s.Outcome) {
		return
	}
	text := cmp.Or(tail(s.Errors), tail(s.Output))
	if text == "" {
		return
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines[max(len(lines)-shownLines, 0):] {
		s.LastLines = append(s.LastLines, fmt.Sprintf("%.*s", longestLine, strings.ToValidUTF8(line, "?")))
	}
	// Several runs may append to one file, so only its very end is believed.
	l := limits{asked: s.Requests}
	if (s.Outcome == Failed || s.Outcome == Crashed) && len(s.Tasks) == 0 && l.bytes("h_vmem") > 0 && noMemory.MatchString(strings.Join(lines[max(len(lines)-4*shownLines, 0):], "\n")) {
		found := outOfMemory("h_vmem", l, "By its output, it ran out of memory: it was refused more than its limit, %s a slot.")
		s.Outcome, s.Text, s.Next = found.outcome, slices.Concat(s.Text, []string{found.text}), []string{found.next}
	}
}

// tail gives the end of a regular file. Opening a pipe must not wait for its writer.
func tail(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	end := make([]byte, min(info.Size(), tailBytes))
	length, _ := file.ReadAt(end, info.Size()-int64(len(end)))
	return strings.TrimSpace(string(end[:length]))
}
