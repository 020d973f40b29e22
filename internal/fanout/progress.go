package fanout

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"muster/racks/nodeset"
)

const (
	redrawInterval = 200 * time.Millisecond
	eraseLine      = "\r\x1b[K"
	// maxNamed is how few nodes must be left for the line to name them.
	maxNamed = 100
)

// Progress keeps a count of finished nodes on a terminal's last line, below the nodes' own output.
type Progress struct {
	mutex         sync.Mutex
	terminal      io.Writer
	columns       int
	total, failed int
	waiting       map[string]bool
	shown         bool
	midLine       bool // output has stopped in the middle of a line, which must not be erased
	timer         *time.Timer
}

// StartProgress draws the line on a terminal of the given width, until Stop.
func StartProgress(terminal io.Writer, columns int, targets []Target) *Progress {
	p := &Progress{terminal: terminal, columns: columns, total: len(targets), waiting: map[string]bool{}}
	for _, target := range targets {
		p.waiting[target.Name] = true
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer = time.AfterFunc(redrawInterval, p.draw)
	return p
}

// Done counts a node. It is meant for Options.Done.
func (p *Progress) Done(result Result) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	delete(p.waiting, result.Node)
	if result.Status != OK {
		p.failed++
	}
}

// Stop erases the line and stops drawing it.
func (p *Progress) Stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.timer.Stop()
	p.waiting = nil
	p.erase()
}

// Above wraps a writer to the same terminal, so that output appears above the line.
func (p *Progress) Above(w io.Writer) io.Writer { return aboveProgress{p, w} }

type aboveProgress struct {
	progress *Progress
	w        io.Writer
}

func (a aboveProgress) Write(data []byte) (int, error) {
	a.progress.mutex.Lock()
	defer a.progress.mutex.Unlock()
	a.progress.erase()
	a.progress.midLine = len(data) > 0 && data[len(data)-1] != '\n'
	return a.w.Write(data)
}

func (p *Progress) erase() {
	if p.shown {
		_, _ = io.WriteString(p.terminal, eraseLine)
		p.shown = false
	}
}

func (p *Progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.waiting) == 0 {
		return
	}
	p.timer.Reset(redrawInterval)
	if p.midLine {
		return
	}
	line := fmt.Sprintf("%d of %d done", p.total-len(p.waiting), p.total)
	if p.failed > 0 {
		line += fmt.Sprintf(", %d failed", p.failed)
	}
	if len(p.waiting) <= maxNamed {
		line += "; waiting for " + nodeset.Fold(slices.Collect(maps.Keys(p.waiting)))
	}
	// A line that wrapped could not be erased.
	_, _ = fmt.Fprintf(p.terminal, "%s%.*s", eraseLine, p.columns-1, line)
	p.shown = true
}
