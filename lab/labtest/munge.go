package labtest

import (
	"strings"
	"testing"

	"muster/lab"
)

// WithoutMunge gives a script that runs a command against a private copy of the cell that is set to send no credential.
func WithoutMunge(cell, command string) string {
	return `root=$(mktemp -d); mkdir -p $root/default/common; cp ` + cell + `/act_qmaster $root/default/common
sed 's/^security_mode.*/security_mode none/' ` + cell + `/bootstrap >$root/default/common/bootstrap
SGE_ROOT=$root ` + command
}

// CheckNoCredentialChangesNothing sends requests with no credential between root's, whose name qmaster might still hold.
func (l *Lab) CheckNoCredentialChangesNothing(t *testing.T, cell string) {
	t.Helper()
	for range 6 {
		l.Sh(t, "for i in 1 2 3 4 5 6; do qconf -sm; done")
		out := l.As(lab.DemoUser).Sh(t, WithoutMunge(cell, "sh -c 'for i in 1 2 3 4 5 6; do qmod -d all.q; done; qsub -h -N unproven -b y true; true'"), "MUNGE")
		// qmaster says this of a name that it took for the user's.
		if strings.Contains(out, "no permission") {
			t.Errorf("a request without a credential had a user:\n%s", out)
		}
	}
	l.Is(t, "qselect -qs d 2>/dev/null || true; qstat -u '*' | grep unproven || true", "")
}
