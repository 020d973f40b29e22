package fanout

import (
	"bufio"
	"io"
	"regexp"
	"strconv"
	"sync"
)

// gateLine goes before the command, and means the same to sh and csh. It prints the login shell's
// process ID, which is also its session's, and waits for a line of input.
// If the connection ends first, the command never starts.
// It is a line of its own, since csh would repeat it with a while and detach it with an &.
// It uses exec, since csh's exit lets more commands run.
const gateLine = `/bin/sh -c 'echo muster-login=$PPID; read go' || exec false` + "\n"

var gateReport = regexp.MustCompile(`muster-login=([0-9]{1,9})\n$`)

// A gate holds a command back until its login is over. So at a time limit or Ctrl-C,
// either the command never starts or its session is known.
type gate struct {
	mutex   sync.Mutex
	shut    bool
	session int // of the command, once it may start
}

// open lets the command start, unless the gate has been shut.
func (g *gate) open(session int) bool {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.shut {
		g.session = session
	}
	return !g.shut
}

// close keeps the command from starting. If that is too late, it gives the command's session.
func (g *gate) close() (session int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.shut = true
	return g.session
}

// A gateReader is standard output without the gate's report, which it hands to reported.
// What the login printed before the report stays.
type gateReader struct {
	from     *bufio.Reader
	reported func(session int) // nil once called
	pending  []byte
}

func newGateReader(from io.Reader, reported func(session int)) *gateReader {
	return &gateReader{from: bufio.NewReader(from), reported: reported}
}

func (r *gateReader) Read(p []byte) (int, error) {
	for r.reported != nil && len(r.pending) == 0 {
		line, err := r.from.ReadBytes('\n')
		if len(line) == 0 {
			return 0, err
		}
		if match := gateReport.FindSubmatch(line); match != nil {
			session, _ := strconv.Atoi(string(match[1]))
			r.reported(session)
			line, r.reported = line[:len(line)-len(match[0])], nil
		}
		r.pending = line
	}
	if len(r.pending) == 0 {
		return r.from.Read(p)
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
