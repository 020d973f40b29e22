package bacula_test

import (
	"fmt"
	"strings"
	"testing"

	"muster/internal/platform"
	"muster/lab/labtest"
)

// signal sends a signal to a daemon on the lab's head, which has its own process table.
func signal(name, daemon string) string { return fmt.Sprintf("kill -%s $(pgrep -x %s)", name, daemon) }

func TestBackupCommandsGiveUpOnAHungDaemon(t *testing.T) {
	t.Parallel()
	checkHungDaemons(t, newBackupLab(t))
}

// checkHungDaemons needs an empty catalog. It leaves the client down.
func checkHungDaemons(t *testing.T, lab *labtest.Lab) {
	system := lab.HeadPlatform()
	control := func(verb string, daemon platform.Daemon) string {
		return strings.Join(system.Control(verb, daemon.Name), " ")
	}
	inState := "cd " + system.StateDir + "; "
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
				lab.Is(t, "muster backup list | awk 'END { print NR }'", "4")
			}
		})
	}

	// The head job dumps the catalog first. This holds it there until the file backup/go exists.
	lab.Sh(t, inState+`script=$(cat libexec/catalog)
printf '%s\n' "touch $PWD/backup/dump/held; until [ -e $PWD/backup/go ]; do sleep 0.5; done" "$script" >libexec/catalog`)
	startHeldBackup := inState + `rm -f backup/go backup/dump/held; timeout 400 muster backup run &
until [ -e backup/dump/held ]; do kill -0 $!; sleep 0.5; done
`
	t.Run("a job that outlasts the limit is left alone, even if it locks the catalog", func(t *testing.T) {
		lab.Sh(t, startHeldBackup+`sqlite3 -cmd '.timeout 60000' backup/work/bacula.db 'BEGIN EXCLUSIVE' '.shell sleep 16' COMMIT; touch backup/go; wait $!`)
	})
	t.Run("a daemon that hangs during a job", func(t *testing.T) {
		lab.Fails(t, startHeldBackup+signal("STOP", "bacula-sd")+"; touch backup/go; wait $!", "(bacula-sd): nothing came in", "is not cancelled", "images  incremental")
		lab.Sh(t, signal("CONT", "bacula-sd"))
		lab.Eventually(t, "muster backup list | awk 'END { print $2, $NF }'", "head ok")
	})
	t.Run("a daemon that refuses the director", func(t *testing.T) {
		lab.Fails(t, `sed -i.old 's/Password = "/&x/' `+system.BaculaStorage.Config+"; rm "+system.BaculaStorage.Config+".old\n"+
			control("restart", system.BaculaStorage)+"; muster backup run", "no answer from Bacula's storage daemon")
		lab.Sh(t, "muster apply")
	})
	t.Run("a daemon that is down", func(t *testing.T) {
		lab.Fails(t, control("stop", system.BaculaClient)+"; muster backup run", "no answer from Bacula's client (bacula-fd)", "`muster apply` starts it")
	})
}
