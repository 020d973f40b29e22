package fanout

import (
	"bufio"
	"bytes"
	"io"
	"sync"
)

// Lines is a Sink that prints "node: line" as each line ends. Lines of
// different nodes never mix, however long they are.
type Lines struct {
	mutex          sync.Mutex // one for both, since they are often the same terminal or pipe
	stdout, stderr *bufio.Writer
	spool          spool
}

// NewLines returns a Lines, which must be closed after the run.
func NewLines(stdout, stderr io.Writer) *Lines {
	return &Lines{stdout: bufio.NewWriterSize(stdout, chunkSize), stderr: bufio.NewWriterSize(stderr, chunkSize)}
}

// Open implements Sink.
func (l *Lines) Open(node string) (stdout, stderr io.WriteCloser) {
	label := node + ": "
	return &lineWriter{&l.mutex, l.stdout, label, stream{spool: &l.spool}},
		&lineWriter{&l.mutex, l.stderr, label, stream{spool: &l.spool}}
}

// Close frees the space that long lines took.
func (l *Lines) Close() { l.spool.close() }

type lineWriter struct {
	mutex      *sync.Mutex
	out        *bufio.Writer
	label      string
	unfinished stream
}

func (w *lineWriter) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		if err := w.print(p[:end]); err != nil {
			return 0, err
		}
	}
	n, err := w.unfinished.Write(p[end:])
	return end + n, err
}

// print writes whole lines, the first of which continues the unfinished one.
func (w *lineWriter) print(lines []byte) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	// A bufio.Writer keeps its first error for Flush.
	for line := range bytes.Lines(lines) {
		_, _ = w.out.WriteString(w.label)
		if !w.unfinished.empty() {
			if err := w.unfinished.writeTo(w.out); err != nil {
				return err
			}
			w.unfinished.chunks, w.unfinished.tail = nil, w.unfinished.tail[:0]
		}
		_, _ = w.out.Write(line)
	}
	return w.out.Flush()
}

func (w *lineWriter) Close() error {
	if w.unfinished.empty() {
		return nil
	}
	return w.print([]byte{'\n'})
}
