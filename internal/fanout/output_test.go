package fanout

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
)

// feed writes each node's text to the sink at once, in pieces of random size.
func feed(t *testing.T, sink Sink, textOf map[string]string) {
	var nodes sync.WaitGroup
	for node, text := range textOf {
		nodes.Go(func() {
			r := rand.New(rand.NewPCG(uint64(len(text)), uint64(node[len(node)-1])))
			stdout, stderr := sink.Open(node)
			var err error
			for text != "" && err == nil {
				n := 1 + r.IntN(min(len(text), 40000))
				_, err = io.WriteString(stdout, text[:n])
				text = text[n:]
			}
			if err := errors.Join(err, stdout.Close(), stderr.Close()); err != nil {
				t.Error(err)
			}
		})
	}
	nodes.Wait()
}

// noise is text with no newline and no chunk repeated.
func noise(seed byte, length int) string {
	data := make([]byte, length/2)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return fmt.Sprintf("%x", data)
}

func TestLinesStayWholeAndInOrder(t *testing.T) {
	textOf := map[string]string{"n1": "a\n\nno newline", "n2": "", "n3": strings.Repeat("short\n", 30000)}
	for i := range byte(3) {
		textOf[fmt.Sprint("long", i)] = "first\n" + noise(i, spoolMemory/2) + "\n" + noise(i+9, chunkSize) + "\n"
	}
	var out bytes.Buffer
	sink := NewLines(&out, io.Discard)
	defer sink.Close()
	feed(t, sink, textOf)

	got := map[string][]string{}
	for line := range strings.Lines(out.String()) {
		node, text, _ := strings.Cut(line, ": ")
		got[node] = append(got[node], text)
	}
	textOf["n1"] += "\n"
	for node, text := range textOf {
		if !slices.Equal(got[node], slices.Collect(strings.Lines(text))) {
			t.Errorf("%s's lines were changed", node)
		}
	}
}

func TestGroupedOutput(t *testing.T) {
	var recorder Recorder
	defer recorder.Close()
	feed(t, &recorder, map[string]string{"n10": "a\n", "n2": "a\n", "n3": "a\n", "n4": "b", "n5": "", "n1": "a\nb\n"})
	var out strings.Builder
	must(t, recorder.WriteGrouped(&out, io.Discard))
	want := strings.ReplaceAll("=\nn1\n=\na\nb\n=\nn[2-3,10] (3)\n=\na\n=\nn4\n=\nb\n", "=", "---------------")
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &out, want)
	}
}

func TestLargeEqualOutputsAreStoredOnce(t *testing.T) {
	var recorder Recorder
	defer recorder.Close()
	large := noise(0, 2*spoolMemory)
	feed(t, &recorder, map[string]string{"n1": large + "x\n", "n2": large + "y\n", "n3": large + "x\n"})
	if s := &recorder.spool; s.inMemory > spoolMemory || s.inMemory+int(s.fileSize) != len(large)+4 {
		t.Errorf("%d bytes in memory and %d on disk, for %d of output", s.inMemory, s.fileSize, len(large))
	}
	var out strings.Builder
	must(t, recorder.WriteGrouped(&out, io.Discard))
	if out.String() != strings.ReplaceAll("=\nn[1,3] (2)\n=\n"+large+"x\n=\nn2\n=\n"+large+"y\n", "=", "---------------") {
		t.Errorf("the output was changed; it starts %.80q", &out)
	}
}

func TestNoSpaceToSpoolIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", "/nonexistent")
	stdout, _ := new(Recorder).Open("n1")
	if _, err := io.WriteString(stdout, noise(0, spoolMemory+chunkSize)); err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Errorf("error %v", err)
	}
}

func TestJSON(t *testing.T) {
	var recorder Recorder
	defer recorder.Close()
	feed(t, &recorder, map[string]string{"n1": "<\"\xff\n"})
	var out, compact bytes.Buffer
	must(t, recorder.WriteJSON(&out, []Result{
		{Node: "n1", Status: OK}, {Node: "n2", Status: Unreachable, ExitCode: -1, Err: errors.New("no route")},
	}))
	must(t, json.Compact(&compact, out.Bytes()))
	want := `[{"node":"n1","status":"ok","exit":0,"seconds":0,"stdout":"<\"\ufffd\n","stderr":""},` +
		`{"node":"n2","status":"unreachable","exit":null,"error":"no route","seconds":0,"stdout":"","stderr":""}]`
	if compact.String() != want {
		t.Errorf("got %s", &compact)
	}
}
