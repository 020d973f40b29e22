package nagios

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/racks"
	"muster/racks/nodeset"
)

// staleAfter is many times status_update_interval. A Nagios that was killed leaves its file behind.
const staleAfter = 2 * time.Minute

// Problem is a host that is not up, or a service that is not OK on a host that is.
type Problem struct {
	Host         string    `json:"host"`              // a node, the head, or rack_N
	Service      string    `json:"service,omitempty"` // empty if the host itself is the problem
	State        string    `json:"state"`             // down, unreachable, warning, critical or unknown
	Output       string    `json:"output"`            // the check's first line
	Since        time.Time `json:"since"`
	Hard         bool      `json:"hard"` // Nagios has finished retrying
	Acknowledged bool      `json:"acknowledged"`
}

var stateWords = map[string]map[string]string{
	"hoststatus":    {"1": "down", "2": "unreachable"},
	"servicestatus": {"1": "warning", "2": "critical", "3": "unknown"},
}

// Problems reads what Nagios now holds to be wrong, by host. It fails if Nagios is not running.
func Problems(site *racks.Site) ([]Problem, error) {
	file, err := os.Open(filepath.Join(site.Platform.NagiosVar, "status.dat"))
	if err != nil {
		return nil, fmt.Errorf("no status from Nagios: %w", err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if age := time.Since(info.ModTime()); age > staleAfter {
		return nil, fmt.Errorf("no status from Nagios for %s: it is not running", age.Round(time.Second))
	}
	return readProblems(file)
}

// readProblems relies on Nagios's order, in which all hosts come before the first service.
func readProblems(status io.Reader) ([]Problem, error) {
	problems, dead := []Problem{}, map[string]bool{}
	var words map[string]string
	var next Problem
	lines := bufio.NewScanner(status)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		line := strings.TrimPrefix(lines.Text(), "\t")
		if key, value, isField := strings.Cut(line, "="); isField {
			next.set(key, value, words)
		} else if block, opens := strings.CutSuffix(line, " {"); opens {
			words, next = stateWords[block], Problem{}
		} else if line == "}" && next.State != "" && !dead[next.Host] {
			problems, dead[next.Host] = append(problems, next), next.Service == ""
		}
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(nodeset.Compare(a.Host, b.Host), cmp.Compare(a.Service, b.Service))
	})
	return problems, lines.Err()
}

func (p *Problem) set(key, value string, words map[string]string) {
	switch key {
	case "host_name":
		p.Host = value
	case "service_description":
		p.Service = value
	case "current_state":
		p.State = words[value]
	case "plugin_output":
		p.Output = value
	case "state_type":
		p.Hard = value == "1"
	case "problem_has_been_acknowledged":
		p.Acknowledged = value == "1"
	case "last_state_change":
		seconds, _ := strconv.ParseInt(value, 10, 64)
		p.Since = time.Unix(seconds, 0)
	}
}
