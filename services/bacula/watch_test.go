package bacula_test

import (
	"fmt"
	"strings"
	"testing"
)

// signal sends a signal to a daemon on the lab's head, which has its own process table.
func signal(name, daemon string) string { return fmt.Sprintf("kill -%s $(pgrep -x %s)", name, daemon) }

func TestBackupCommandsGiveUpOnAHungDaemon(t *testing.T) {
	t.Parallel()
	lab := newBackupLab(t)
	lab.Sh(t, nextSecond+"muster backup run")

	needAll := []string{"run", "verify", "restore /home/demo --to /var/out"}
	for daemon, commands := range map[string][]string{"bacula-dir": append([]string{"list"}, needAll...), "bacula-sd": needAll, "bacula-fd": needAll} {
		t.Run(daemon, func(t *testing.T) {
			lab.Sh(t, signal("STOP", daemon))
			defer lab.Sh(t, signal("CONT", daemon))
			// All at once, since each takes its time. timeout only keeps a fault from hanging the test.
			var script string
			for _, command := range commands {
				script += "(timeout 60 muster backup " + command + " || echo status $?) 2>&1 | cat &\n"
			}
			out := lab.Sh(t, script+"wait")
			for _, want := range []string{"(" + daemon + "): nothing came in", "the last good backups: homes 20", "status 1\n"} {
				if strings.Count(out+"\n", want) != len(commands) {
					t.Errorf("not every one of %q printed %q:\n%s", commands, want, out)
				}
			}
			lab.Sh(t, "muster backup check")
			if daemon != "bacula-dir" {
				lab.Is(t, "muster backup list | wc -l", "4")
			}
		})
	}

	// The head job dumps the catalog first. This holds it there until the file /run/go exists.
	lab.Sh(t, `sed -i '1i touch /var/lib/muster/backup/dump/held; until [ -e /run/go ]; do sleep 0.2; done' /var/lib/muster/libexec/catalog`)
	const startHeldBackup = `rm -f /run/go /var/lib/muster/backup/dump/held; timeout 200 muster backup run &
until [ -e /var/lib/muster/backup/dump/held ]; do kill -0 $!; sleep 0.2; done
`
	t.Run("a job that outlasts the limit is left alone, even if it locks the catalog", func(t *testing.T) {
		lab.Sh(t, startHeldBackup+`sqlite3 -cmd '.timeout 60000' /var/lib/muster/backup/work/bacula.db 'BEGIN EXCLUSIVE' '.shell sleep 16' COMMIT; touch /run/go; wait $!`)
	})
	t.Run("a daemon that hangs during a job", func(t *testing.T) {
		lab.Fails(t, startHeldBackup+signal("STOP", "bacula-sd")+"; touch /run/go; wait $!", "(bacula-sd): nothing came in", "is not cancelled", "images  incremental")
		lab.Sh(t, signal("CONT", "bacula-sd"))
		lab.Eventually(t, "muster backup list | awk 'END { print $2, $NF }'", "head ok")
	})
	t.Run("a daemon that refuses the director", func(t *testing.T) {
		lab.Fails(t, `sed -i 's/Password = "/&x/' /etc/bacula/bacula-sd.conf; systemctl restart bacula-sd; muster backup run`, "no answer from Bacula's storage daemon")
		lab.Sh(t, "muster apply")
	})
	t.Run("a daemon that is down", func(t *testing.T) {
		lab.Fails(t, "systemctl stop bacula-fd; muster backup run", "no answer from Bacula's client (bacula-fd)", "`muster apply` starts it")
	})
}
