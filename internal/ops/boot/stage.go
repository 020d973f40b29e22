package boot

import (
	"bufio"
	"io"
	"os"
	"regexp"
)

// Stage is the last step of a boot that a node was seen to take.
type Stage int

// The stages, in order.
const (
	Unpowered Stage = iota
	Powered
	DHCP   // dnsmasq gave it its address
	Loader // it fetched the loader by TFTP
	Kernel // its kernel answers; only LastReached tells this from Loader
	SSH    // its sshd answers
	Execd  // its execd answers, and qmaster knows
)

// StageNames is indexed by Stage.
var StageNames = []string{"nothing", "power", "dhcp", "loader", "kernel", "ssh", "execd"}

func (s Stage) String() string { return StageNames[s] }

// hints say what did not follow each stage.
var hints = map[Stage]string{
	Powered: "it never asked for an address; check its cable, its MAC and its boot order",
	DHCP:    "it never fetched the loader; check that it has an image, and that TFTP gets through",
	Loader:  "its sshd never answered; see its console",
	SSH:     "its execd never reached qmaster",
}

var (
	leaseLine  = regexp.MustCompile(`DHCPACK\([^)]*\) ([0-9.]+) `)
	loaderLine = regexp.MustCompile(`\]: sent \S+ to ([0-9.]+)\n`)
	// abortLine ends a transfer that asked only for the size. dnsmasq logs that as sent too.
	abortLine = regexp.MustCompile(`\]: error \d+ .*received from ([0-9.]+)\n`)
)

// dnsmasqLog reads what is added to the log, also over a rotation.
type dnsmasqLog struct {
	path   string
	file   os.FileInfo
	offset int64
	// aborted is the address in the last line, if that was an abortLine.
	aborted string
}

func tail(path string) *dnsmasqLog {
	log := &dnsmasqLog{path: path}
	if info, err := os.Stat(path); err == nil {
		log.file, log.offset = info, info.Size()
	}
	return log
}

// newStages gives the furthest stage of each address in the new lines. Without a log there is none,
// and a boot is followed from ssh on.
func (l *dnsmasqLog) newStages() map[string]Stage {
	file, err := os.Open(l.path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	if !os.SameFile(info, l.file) || info.Size() < l.offset {
		l.file, l.offset = info, 0
	}
	stages := map[string]Stage{}
	lines := bufio.NewReader(io.NewSectionReader(file, l.offset, info.Size()-l.offset))
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return stages
		}
		l.offset += int64(len(line))
		aborted := l.aborted
		l.aborted = ""
		if match := abortLine.FindStringSubmatch(line); match != nil {
			l.aborted = match[1]
		} else if match := leaseLine.FindStringSubmatch(line); match != nil {
			stages[match[1]] = max(stages[match[1]], DHCP)
		} else if match := loaderLine.FindStringSubmatch(line); match != nil && match[1] != aborted {
			stages[match[1]] = Loader
		}
	}
}
