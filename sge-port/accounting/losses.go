package accounting

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"muster/sge-port/units"
)

// Losses is muster's own list of the jobs that were lost with a node. qmaster's records show only a qmod or a qdel by root.
func (p Paths) Losses() string { return filepath.Join(filepath.Dir(p.Submissions), "losses") }

var lossWords = map[EventKind]string{LostAndRequeued: "requeued", LostAndEnded: "ended"}

// NoteLosses appends events of those two kinds, each for one task. Their Text is what befell the node.
func (p Paths) NoteLosses(losses []Event) error {
	var lines []byte
	for _, loss := range losses {
		lines = fmt.Appendf(lines, "%d\t%d\t%s\t%s\t%s\n", loss.Time, loss.ID, loss.Tasks, lossWords[loss.Kind], loss.Text)
	}
	file, err := os.OpenFile(p.Losses(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Chmod(0o644), file.Sync(), file.Close())
}

func parseLoss(line []byte) (Event, bool) {
	fields := strings.Split(string(line), "\t")
	if len(fields) != 5 {
		return Event{}, false
	}
	moment, _ := strconv.ParseInt(fields[0], 10, 64)
	id, _ := strconv.Atoi(fields[1])
	for kind, word := range lossWords {
		if word == fields[3] {
			return Event{kind, moment, id, units.Tasks(fields[2]), fields[4]}, moment > 0 && id > 0
		}
	}
	return Event{}, false
}

// LossesSince gives the losses since that Unix time: those of one job, or with an id of 0, all.
func (p Paths) LossesSince(id int, since int64) (losses []Event, _ error) {
	err := search(p.Losses(), func(line []byte) {
		if loss, ok := parseLoss(line); ok && (id == 0 || loss.ID == id) && loss.Time >= since {
			losses = append(losses, loss)
		}
	}, func(last []byte) bool {
		loss, ok := parseLoss(last)
		return ok && loss.Time < since
	})
	return losses, err
}
