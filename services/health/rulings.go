package health

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"muster/internal/state"
	"muster/racks"
)

// What a node says of one of the site's checks. The last two are also what the head rules that a failure means.
const (
	Pass  = "pass"
	Warn  = "warn"
	Alarm = "alarm"
)

const rulingsFile = "rulings"

// Rulings has Warn or Alarm for each NAME:VERSION of a check that the head has judged. Nodes copy them as they boot.
type Rulings map[string]string

// ReadRulings skips a damaged line, since the next round judges that check again.
func ReadRulings(site *racks.Site) (Rulings, error) {
	data, err := os.ReadFile(site.State.Health(rulingsFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rulings := Rulings{}
	for line := range strings.Lines(string(data)) {
		if words := strings.Fields(line); len(words) == 2 && (words[1] == Warn || words[1] == Alarm) {
			rulings[words[0]] = words[1]
		}
	}
	return rulings, nil
}

func (r Rulings) String() (text string) {
	for _, check := range racks.SortedKeys(r) {
		text += fmt.Sprintln(check, r[check])
	}
	return text
}

// Write saves them on the head.
func (r Rulings) Write(site *racks.Site) error {
	return state.ReplaceIfChanged(site.State.Health(rulingsFile), []byte(r.String()), 0o644)
}

// TakeRulings is a script that makes its argument a running node's rulings.
var TakeRulings = fmt.Sprintf(`printf %%s "$1" >%s.new && mv -f %[1]s.new %[1]s`, onNode(rulingsFile))
