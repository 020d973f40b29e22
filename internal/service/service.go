// Package service is how a directory tells apply what the site asks of it.
package service

import (
	"context"
	"io/fs"

	"muster/racks"
)

// Service is one concern of the head, as the site wants it. Making one changes
// nothing; only apply calls its functions. Every field is optional.
type Service struct {
	Files []File
	// Owns is a directory whose files are all listed in Files; apply deletes any other.
	Owns string
	// Spares is a directory within Owns that another service looks after.
	Spares string

	// Check runs the daemon's checker. staged gives the path of a file's new version,
	// in which the paths of the service's other files point to their new versions too.
	Check func(ctx context.Context, staged func(path string) string) error
	// Prepare makes what the daemons need beside Files. It runs before each start or reload.
	Prepare func(ctx context.Context) error
	// Daemons start in this order. Changed files concern the last one. Under systemd each gets a drop-in; see services/systemd.go.
	Daemons []string
	// Unit has more lines for the section [Service] of the last daemon's drop-in.
	Unit string
	// Alive fails unless the last daemon answers. Without it apply uses Answers, or else asks the init system.
	Alive func(ctx context.Context) error
	// Answers fails with ErrHung if the last daemon runs and says nothing. Beside Alive, its other errors are ignored.
	Answers func(ctx context.Context) error
	// Reread, for a service with no daemon of its own, is the reload that its changed files ask for.
	Reread func(ctx context.Context) error
	// Sync changes what is kept inside a running daemon, and reports each change.
	Sync func(ctx context.Context, dryRun bool, report func(change string)) error

	// NodeFiles go to every node. Their paths are under /etc.
	NodeFiles []File
	// ProfileFiles gives more of them, for the nodes that have a profile.
	ProfileFiles func(*racks.Profile) []File
	// NodeSettings gives the rc.conf variables of the nodes that have a profile.
	NodeSettings func(*racks.Profile) map[string]string
	// NodeOwnSettings gives those of one node, which override its profile's. It may give nil.
	NodeOwnSettings func(*racks.Node) map[string]string

	// Monitors are checks for Nagios to run.
	Monitors []Monitor

	// Omitted has the error of each part that is left out, by the part's name. The rest is applied.
	Omitted map[string]error
}

// Monitor is a Nagios service of every node, or of the head.
type Monitor struct {
	Name    string // one word
	Command string // may use Nagios's macros; a node's is one program with its arguments
	OnHead  bool
	Only    func(*racks.Node) bool // chooses the nodes; all if nil
}

// Action is what a daemon needs in order to notice a changed file.
type Action int

// Actions, in rising order of disturbance.
const (
	Nothing Action = iota
	Reload
	Restart
)

// Share says how much of a file is muster's.
type Share int

// A block stands between two marker lines in a file that is otherwise the admin's.
const (
	Whole Share = iota
	FirstBlock
	LastBlock
)

// BlockBegin and BlockEnd are those lines.
const (
	BlockBegin = "# BEGIN muster: `muster apply` rewrites the lines down to END\n"
	BlockEnd   = "# END muster\n"
)

// File is a generated file.
type File struct {
	Path     string
	Data     []byte
	Mode     fs.FileMode // 0644 if zero; a file that others cannot read is never shown
	Group    string      // root's if empty
	Share    Share
	OnChange Action
	// NodeDaemon, for a node's file, is the rc script that a push reloads or restarts, as OnChange says.
	NodeDaemon string
	// NeedsRestart picks out the changes for which OnChange is not enough.
	NeedsRestart func(old, updated []byte) bool
}

// Perm gives the file's mode.
func (f File) Perm() fs.FileMode {
	if f.Mode == 0 {
		return 0o644
	}
	return f.Mode
}
