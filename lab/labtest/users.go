package labtest

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

// KeepUsers is KeepSite for a test that adds these users on a FreeBSD head. It also deletes their homes and mail, and frees their uids.
func (l *Lab) KeepUsers(t *testing.T, names ...string) {
	t.Helper()
	made := l.HeadPlatform().StateDir + "/accounts.json"
	saved := l.Sh(t, "saved=$(mktemp /var/tmp/accounts.XXXXXX); cp -p "+made+" $saved; echo $saved")
	t.Cleanup(func() {
		l.Sh(t, "mv "+saved+" "+made+"; for name in "+strings.Join(names, " ")+`; do
				if zfs list zroot/home/$name >/dev/null 2>&1; then zfs destroy -f zroot/home/$name; fi
				rm -rf /home/$name /var/mail/$name
			done
			muster apply; muster user push`)
	})
	l.KeepSite(t)
}

// JobDirectory gives a user's shell in a new directory of the home. When the test ends, the user's jobs and the directory are deleted.
func (l *Lab) JobDirectory(t *testing.T, user string) (shell Shell, dir string) {
	t.Helper()
	dir = l.As(user).Sh(t, "mktemp -d $HOME/test.XXXXXX")
	t.Cleanup(func() {
		l.Eventually(t, "qdel -u "+user+" >/dev/null || true; qstat -u "+user+" | grep . || { rm -rf "+dir+"; echo no job is left; }", "no job is left")
	})
	return l.As(user).After("cd " + dir), dir
}

// After gives a shell that runs these commands before each script.
func (s Shell) After(commands string) Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd { return s.command(ctx, commands+"\n"+script) }}
}

// Behind gives a shell that runs each script as the last argument of a command of this one.
func (s Shell) Behind(command string) Shell {
	return Shell{func(ctx context.Context, script string) *exec.Cmd {
		return s.command(ctx, command+" "+shellescape.Quote("set -e\n"+script))
	}}
}
