package lab_test

import (
	"fmt"
	"testing"

	"muster/lab/labtest"
)

const web = "fetch -qo - http://127.0.0.1:8080"

// checkEveryService is for a head that has followed the whole guide.
func checkEveryService(t *testing.T, l *labtest.Lab) {
	l.Sh(t, "service -e", "/gmetad", "/nagios", "/conserver", "/bacula_dir", "/bacula_sd", "/bacula_fd", "/muster_web")

	t.Run("ipmitool reads the power, and conserver has logged the boot", func(t *testing.T) {
		l.Is(t, "muster power status", "r01n01: on\nr01n02: on")
		l.Sh(t, "muster console --log r01n01", "login:")
	})

	t.Run("the web page has every source, and gmetad's history", func(t *testing.T) {
		checkWeb(t, l)
		l.Eventually(t, web+"/api/nodes/r01n01/history", "load_one")
	})

	t.Run("Nagios runs every check, and finds no fault", func(t *testing.T) { checkNagios(t, l) })

	t.Run("a restore keeps ZFS's ACLs, extended attributes and flags", func(t *testing.T) {
		const describe = "ls -lo kept | cut -c 1-50; getfacl -q kept; getextattr -q user colour kept"
		before := l.Sh(t, `cd /home/alice; echo text >kept; chown alice kept
			setfacl -a 0 user:demo:rw::allow kept; setextattr user colour blue kept; chflags hidden kept; `+describe, "user:demo:rw", "blue", "hidden")
		l.Sh(t, "muster backup run; rm /home/alice/kept; muster backup restore /home/alice/kept --to /")
		l.Is(t, "cd /home/alice; "+describe, before)
	})

	t.Run("Bacula's rc scripts may have an older port's names", func(t *testing.T) {
		l.Sh(t, "service bacula_fd stop; cd /usr/local/etc/rc.d; mv bacula_fd bacula-fd; muster apply; mv bacula-fd bacula_fd",
			"bacula-fd is not running: start")
		l.Sh(t, "service bacula_fd status")
	})
}

func checkWeb(t *testing.T, l *labtest.Lab) {
	l.Eventually(t, web+`/metrics | awk '/^muster_source_up/ { print; down += !$2; all++ } END { exit down || !all }'`, `source="history"`)
	l.Sh(t, web+"/nodes", "r01n02")
}

// checkNagios has Nagios check each service now, and waits until all are green.
func checkNagios(t *testing.T, l *labtest.Lab) {
	since := l.Sh(t, `now=$(date +%s)
		for host in head r01n01 r01n02; do echo "[$now] SCHEDULE_FORCED_HOST_SVC_CHECKS;$host;$now"; done >/var/spool/nagios/rw/nagios.cmd; echo $now`)
	results := l.Eventually(t, fmt.Sprintf(`sleep 5; awk -F = '
		/^servicestatus/ { service = 1 }
		service && /^\t(host_name|service_description|plugin_output)=/ { printf "%%s ", $2 }
		service && /^\tcurrent_state=/ { wrong += $2 }
		service && /^\tlast_check=/ { late = $2 < %s; wrong += late; print late ? "(not checked yet)" : "" }
		END { exit wrong > 0 }' /var/spool/nagios/status.dat`, since), "r01n02 ssh SSH OK")
	t.Log(results)
}

func checkReboot(t *testing.T, l *labtest.Lab) {
	l.As("alice").Sh(t, "qsub -h -N held -b y -j y -o held.out hostname")
	l.Sh(t, "onallnodes touch /tmp/before; shutdown -p now")
	l.Outer().Eventually(t, "machine status head", "off")
	if err := l.Switch(t.Context(), "on", "head"); err != nil {
		t.Fatal(err)
	}
	l.Eventually(t, "muster doctor", "the head matches the site")
	l.Sh(t, "onallnodes test -f /tmp/before")
	l.As("alice").Sh(t, "qrls held")
	l.Eventually(t, "cat /home/alice/held.out", "r01n0")
	l.Sh(t, "muster backup restore /home/alice/hello.out --to /var/tmp/restored; cmp /home/alice/hello.out /var/tmp/restored/home/alice/hello.out")
	l.Eventually(t, "muster run -c 'echo after the reboot >/dev/console' r01n01; sleep 2; muster console --log r01n01 | tail", "after the reboot")
	checkWeb(t, l)
	checkNagios(t, l)
}
