package realsite

import (
	"strings"
	"testing"

	"muster/lab/labtest"
)

// checkPortal starts ada's portal on a Linux login node. The head stands for her own computer, and runs the ssh command that it prints.
func checkPortal(t *testing.T, l *labtest.Lab, ada labtest.Shell) {
	portal := ada.Sh(t, "cd; /run/lab/bin/muster portal </dev/null >said 2>&1 & echo $!")
	defer ada.Sh(t, "kill "+portal)
	ada.Eventually(t, "cat said", "Ctrl-C")
	own := l.As("ada").After(`browse() { curl -fsSL --noproxy '*' -b jar -c jar "$@"; }`)
	tunnel := own.Sh(t, "$(sed -n 's/^    ssh /ssh -o BatchMode=yes -o StrictHostKeyChecking=no /p' said) </dev/null >tunnel.log 2>&1 & echo $!")
	defer own.Sh(t, "kill "+tunnel)
	base := own.Eventually(t, `cat tunnel.log >&2; browse -o /dev/null -w '\n%{url_effective}' "$(grep -o 'http.*' said)"`, "http")
	base = base[strings.LastIndex(base, "http"):]
	job := own.Sh(t, "browse -o /dev/null -w '%{url_effective}' --form-string 'script=echo answer $((6 * 7))' -F name=tunnelled "+base+"submit")
	own.Eventually(t, "browse "+job+" | grep -c 'answer 42\\|>succeeded<'", "2")

	// Without the head's records, the portal still knows its own jobs.
	const common = "/var/lib/gridengine/default/common"
	l.On("login1").Sh(t, "cd "+common+"; mkdir aside; find . -maxdepth 1 -type l -lname '/var/cell/*' -exec mv {} aside \\;")
	defer l.On("login1").Sh(t, "cd "+common+"; mv aside/* .; rmdir aside")
	own.Sh(t, "browse "+job, "no record of how it ended", "answer 42")
	own.Sh(t, "browse "+base, "tunnelled", "does not mount")
	own.Sh(t, "browse "+base+"usage", "does not mount")
}
