// Package lab runs a whole trial cluster on one Linux machine. The scripts in
// scripts/ make its machines; the head then goes through the same apply as a real one.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// The lab's site.
const (
	Network     = "10.5.0.0/16"
	HeadAddress = "10.5.0.1"
	Pool        = "10.5.255.1-10.5.255.254"
	DemoUser    = "demo"

	// searchPath is the same for every machine, with the lab's own programs first.
	searchPath = "/run/lab/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
)

// ErrDown says that there is no lab.
var ErrDown = errors.New("no lab is up: run `muster lab up`")

// Lab is a trial cluster, known by the directory that holds all of its files.
type Lab struct{ Dir string }

// Default is the lab in $MUSTER_LAB, or else the usual one.
func Default() Lab {
	dir, _ := filepath.Abs(cmp.Or(os.Getenv("MUSTER_LAB"), "/var/lib/muster-lab"))
	return Lab{Dir: dir}
}

func (l Lab) path(parts ...string) string {
	return filepath.Join(append([]string{l.Dir}, parts...)...)
}

func (l Lab) has(parts ...string) bool {
	_, err := os.Stat(l.path(parts...))
	return err == nil
}

// InOuter makes a command that runs in the outer namespace, outside any machine.
func (l Lab) InOuter(ctx context.Context, argv ...string) *exec.Cmd {
	pid, up := l.outerProcess()
	command := exec.CommandContext(ctx, "nsenter", append([]string{"--target", fmt.Sprint(pid), "--net", "--mount", "--pid", "--"}, argv...)...)
	command.Env = []string{"PATH=" + searchPath, "HOME=/root", "USER=root", "LANG=C.UTF-8", "TERM=" + cmp.Or(os.Getenv("TERM"), "dumb")}
	if !up {
		command.Err = ErrDown
	}
	return command
}

// becomeUser runs "$@" as the user $1 in that user's home; root stays in $2 if the head has that directory.
const becomeUser = `user=$1 here=$2; shift 2
if [ "$user" = root ]; then cd "$here" 2>/dev/null; exec "$@"; fi
home=$(getent passwd "$user" | cut -d: -f6)
[ -n "$home" ] || { echo "the lab has no user $user" >&2; exit 1; }
cd "$home" && HOME=$home USER=$user LOGNAME=$user SHELL=/bin/sh exec setpriv --reuid "$user" --regid "$(id -g "$user")" --init-groups -- "$@"`

// OnHead makes a command that runs on the lab's head.
func (l Lab) OnHead(ctx context.Context, user string, argv ...string) *exec.Cmd {
	if l.hasFreeBSDHead() {
		return l.onFreeBSDHead(ctx, cmp.Or(user, "root"), argv...)
	}
	here, _ := os.Getwd()
	return l.InOuter(ctx, append([]string{"machine", "enter", headID, "sh", "-c", becomeUser, "lab", cmp.Or(user, "root"), here}, argv...)...)
}

// output runs a command to its end. An error includes its standard error.
func output(command *exec.Cmd) (string, error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return string(out), fmt.Errorf("%w\n%s", err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// muster runs the lab's own muster on its head.
func (l Lab) muster(ctx context.Context, args ...string) (string, error) {
	out, err := output(l.OnHead(ctx, "root", append([]string{"muster"}, args...)...))
	if err != nil {
		return out, fmt.Errorf("on the lab's head, muster %s: %w", args[0], err)
	}
	return out, nil
}
