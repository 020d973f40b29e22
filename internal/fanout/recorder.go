package fanout

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"muster/racks/nodeset"
)

// A Recorder is a Sink that keeps all output, to print it after the run. What
// does not fit in a few megabytes goes to a temporary file. The zero value is
// ready for use, and must be closed.
type Recorder struct {
	mutex          sync.Mutex
	stdout, stderr map[string]*stream
	spool          spool
}

// Open implements Sink.
func (r *Recorder) Open(node string) (stdout, stderr io.WriteCloser) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.stdout == nil {
		r.stdout, r.stderr = map[string]*stream{}, map[string]*stream{}
	}
	r.stdout[node], r.stderr[node] = &stream{spool: &r.spool}, &stream{spool: &r.spool}
	return r.stdout[node], r.stderr[node]
}

// Close frees the recordings.
func (r *Recorder) Close() { r.spool.close() }

// WriteGrouped prints each distinct output once, under the nodes that gave it.
func (r *Recorder) WriteGrouped(stdout, stderr io.Writer) error {
	if err := writeGroups(stdout, r.stdout); err != nil {
		return err
	}
	return writeGroups(stderr, r.stderr)
}

func writeGroups(w io.Writer, streams map[string]*stream) error {
	var order []string
	nodesOf := map[string][]string{}
	for _, node := range slices.SortedFunc(maps.Keys(streams), nodeset.Compare) {
		if streams[node].empty() {
			continue
		}
		key := fmt.Sprint(streams[node].chunks)
		if nodesOf[key] == nil {
			order = append(order, key)
		}
		nodesOf[key] = append(nodesOf[key], node)
	}
	const rule = "---------------"
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	for _, key := range order {
		nodes := nodesOf[key]
		_, _ = fmt.Fprintf(out, "%s\n%s\n%s\n", rule, label(nodes), rule)
		var last lastByte
		if err := streams[nodes[0]].writeTo(io.MultiWriter(out, &last)); err != nil {
			return err
		}
		if last != '\n' {
			_ = out.WriteByte('\n')
		}
	}
	return out.Flush()
}

type lastByte byte

func (b *lastByte) Write(p []byte) (int, error) {
	if len(p) > 0 {
		*b = lastByte(p[len(p)-1])
	}
	return len(p), nil
}

type jsonResult struct {
	Node    string  `json:"node"`
	Status  Status  `json:"status"`
	Exit    *int    `json:"exit"`
	Error   string  `json:"error,omitempty"`
	Seconds float64 `json:"seconds"`
	Stdout  string  `json:"stdout"`
	Stderr  string  `json:"stderr"`
}

// WriteJSON prints a list with an object for each result, holding one node's
// output in memory at a time.
func (r *Recorder) WriteJSON(w io.Writer, results []Result) error {
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = out.WriteByte('[')
	for i, result := range results {
		object := jsonResult{Node: result.Node, Status: result.Status, Seconds: float64(result.Elapsed.Milliseconds()) / 1000}
		if result.ExitCode >= 0 {
			object.Exit = &result.ExitCode
		}
		if result.Err != nil {
			object.Error = result.Err.Error()
		}
		var err error
		if object.Stdout, err = text(r.stdout[result.Node]); err != nil {
			return err
		}
		if object.Stderr, err = text(r.stderr[result.Node]); err != nil {
			return err
		}
		if i > 0 {
			_ = out.WriteByte(',')
		}
		if err := encoder.Encode(object); err != nil {
			return err
		}
	}
	_, _ = out.WriteString("]\n")
	return out.Flush()
}

// text returns a whole stream; a node that never started has none.
func text(s *stream) (string, error) {
	if s == nil {
		return "", nil
	}
	var all strings.Builder
	all.Grow(max(0, len(s.chunks)-1) * chunkSize)
	err := s.writeTo(&all)
	return all.String(), err
}
