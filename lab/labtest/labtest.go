// Package labtest gives tests a lab, and shells on its machines.
package labtest

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"muster/internal/command"
	"muster/lab"
)

const (
	// WaitLimit is how long Eventually waits. It is long, so that only a fault and never a busy machine ends it.
	WaitLimit    = 4 * time.Minute
	commandLimit = 15 * time.Minute
)

// Lab is a running lab. Its own shell is root's on the head.
type Lab struct {
	lab.Lab
	Shell
	Nodes []string
}

// Shell runs sh scripts in one place, with -e.
type Shell struct {
	command func(ctx context.Context, script string) *exec.Cmd
}

// Require skips the test under -short, and on a machine that cannot run a lab.
func Require(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: needs a lab")
	}
	if err := lab.Usable(); err != nil {
		t.Skip(err)
	}
}

// New brings up a lab of namespace nodes that ends with the test. settings are more tables for cluster.toml.
func New(t *testing.T, nodes int, settings ...string) *Lab {
	t.Helper()
	return Start(t, lab.Options{Nodes: nodes, Settings: strings.Join(settings, "\n")})
}

// Start is New with any options.
func Start(t *testing.T, options lab.Options) *Lab {
	t.Helper()
	Require(t)
	// The lab ends with this pipe, even if the test is killed.
	owner, lifeline, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	l := lab.Lab{Dir: filepath.Join(t.TempDir(), "lab")}
	t.Cleanup(func() {
		if err := l.Down(context.Background()); err != nil {
			t.Error(err)
		}
		_, _ = owner.Close(), lifeline.Close()
	})
	options.Binary, options.Progress, options.Owner = Binary(t), io.Discard, owner
	if err := l.Up(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	if options.Empty {
		return &Lab{Lab: l}
	}
	return Attach(t, l)
}

// Attach uses a lab that is up already.
func Attach(t *testing.T, running lab.Lab) *Lab {
	t.Helper()
	l := &Lab{Lab: running}
	l.Shell = l.As("root")
	l.Nodes = strings.Fields(l.Sh(t, "muster nodes"))
	t.Cleanup(func() {
		if t.Failed() {
			state, _ := l.Try("set +e; muster status; timeout 20 qstat -f -u '*' -explain aE | head -n 40; tail /var/spool/gridengine/qmaster/messages")
			t.Logf("the lab after the failure:\n%s", state)
		}
	})
	return l
}

// Count gives a number of faults or clients: a few for `make test`, many for `make faults`.
func Count(few, many int) int {
	if os.Getenv("MUSTER_FAULTS") == "full" {
		return many
	}
	return few
}

// Kill gives a script that kills the processes whose names match, and waits for them to go.
// On a busy machine a killed process holds its ports and locks well after the signal.
func Kill(names string) string {
	return fmt.Sprintf("pids=$(pgrep -x '%s'); kill -KILL $pids || :; for pid in $pids; do while kill -0 $pid 2>/dev/null; do sleep 0.1; done; done", names)
}

// Steps gives t.Run for subtests that each need the one before.
func Steps(t *testing.T) func(name string, test func(*testing.T)) {
	return func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}
}

// Binary gives the muster under test: $MUSTER_BINARY, which `make test` sets, or one built now.
func Binary(t *testing.T) string {
	t.Helper()
	if binary := os.Getenv("MUSTER_BINARY"); binary != "" {
		return binary
	}
	binary := filepath.Join(t.TempDir(), "muster")
	if _, err := command.RunWith(t.Context(), []string{"CGO_ENABLED=0"}, "go", "build", "-o", binary, "muster/cmd/muster"); err != nil {
		t.Fatal(err)
	}
	return binary
}

// As gives a user's shell on the head.
func (l *Lab) As(user string) Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd {
		return l.OnHead(ctx, user, "sh", "-ec", script)
	}}
}

// On gives root's shell on a node, by ssh from the head.
func (l *Lab) On(node string) Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd {
		return l.OnHead(ctx, "root", "ssh", "-n", "-o", "BatchMode=yes", "-o", "KexAlgorithms=curve25519-sha256",
			"-o", "ConnectTimeout=30", "-o", "ServerAliveInterval=20", node, "set -e\n"+script)
	}}
}

// Outer gives a shell in the outer namespace, which holds the switch. There `machine on|off ID` switches power.
func (l *Lab) Outer() Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd { return l.InOuter(ctx, "sh", "-ec", script) }}
}

// Through gives a shell behind a command of the outer namespace that runs its further arguments.
func (l *Lab) Through(argv ...string) Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd {
		return l.InOuter(ctx, slices.Concat(argv, []string{"sh", "-ec", script})...)
	}}
}

// Try runs a script and gives all that it printed, trimmed.
func (s Shell) Try(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	command := s.command(ctx, script)
	command.WaitDelay = 5 * time.Second
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

// Sh runs a script that must succeed, and must print each of wants.
func (s Shell) Sh(t *testing.T, script string, wants ...string) string {
	t.Helper()
	out, err := s.Try(script)
	if err != nil {
		t.Fatalf("$ %s\n%s\n%v", script, out, err)
	}
	mustHold(t, script, out, wants)
	return out
}

// Fails runs a script that must fail, and must print each of wants.
func (s Shell) Fails(t *testing.T, script string, wants ...string) string {
	t.Helper()
	out, err := s.Try(script)
	if err == nil {
		t.Fatalf("$ %s\n%s\nsucceeded, but should have failed", script, out)
	}
	mustHold(t, script, out, wants)
	return out
}

// Is runs a script that must print just want.
func (s Shell) Is(t *testing.T, script, want string) {
	t.Helper()
	if out := s.Sh(t, script); out != want {
		t.Fatalf("$ %s\n%s\nwant:\n%s", script, out, want)
	}
}

func mustHold(t *testing.T, script, out string, wants []string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(out, want) {
			t.Fatalf("$ %s\n%s\ndid not print %q", script, out, want)
		}
	}
}

// Eventually runs a script again and again until it succeeds and prints want.
func (s Shell) Eventually(t *testing.T, script, want string) string {
	t.Helper()
	for deadline := time.Now().Add(WaitLimit); ; time.Sleep(500 * time.Millisecond) {
		out, err := s.Try(script)
		if err == nil && strings.Contains(out, want) {
			return out
		}
		if time.Now().After(deadline) {
			t.Fatalf("$ %s\n%s\n(%v) did not print %q within %s", script, out, err, want, WaitLimit)
		}
	}
}
