package labtest

import (
	"context"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// IsFreeBSD says whether the head is.
func (l *Lab) IsFreeBSD() bool { return l.HeadPlatform().Name == "freebsd" }

// EitherHead gives the lab for scripts that run on both kinds of head. On the head, root's scripts then have
// the directories $site, $state, $private and $nagios, a $scratch of this test's own, and these commands:
//
//	edit SCRIPT FILE...    sed -i
//	control VERB DAEMON    systemctl or service
func (l *Lab) EitherHead(t *testing.T) *Lab {
	t.Helper()
	scratch := l.Sh(t, "scratch=$(mktemp -d /var/test.XXXXXX); chmod 755 $scratch; echo $scratch")
	t.Cleanup(func() { l.Sh(t, "rm -r "+scratch) })
	head, inPlace := l.HeadPlatform(), "-i"
	if l.IsFreeBSD() {
		inPlace = "-i ''"
	}
	preamble := fmt.Sprintf("site=%s state=%s private=%[2]s.private nagios=%s scratch=%s\nedit() { sed %s \"$@\"; }\ncontrol() { %s; }\n",
		head.SiteDir, head.StateDir, strings.TrimSuffix(head.Nagios.Config, "/nagios.cfg"), scratch, inPlace, strings.Join(head.Control("$1", "$2"), " "))
	either := *l
	either.Shell = Shell{func(ctx context.Context, script string) *exec.Cmd { return l.command(ctx, preamble+script) }}
	return &either
}
