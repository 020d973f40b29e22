package labtest

import (
	"fmt"
	"testing"
)

// AwaitNagios has Nagios check a service, or with no service the host, again and again until its verdict holds want.
// A verdict is the plugin's status, a space, and its text.
func (l *Lab) AwaitNagios(t *testing.T, host, service, want string) string {
	t.Helper()
	order := "SCHEDULE_FORCED_SVC_CHECK;" + host + ";" + service
	if service == "" {
		order = "SCHEDULE_FORCED_HOST_CHECK;" + host
	}
	return l.Eventually(t, fmt.Sprintf(`cd %s; now=$(date +%%s); [ -p rw/nagios.cmd ]; echo "[$now] %s;$now" >rw/nagios.cmd
for try in 1 2 3 4 5 6 7 8 9 10; do
	sleep 2
	awk -v since=$now -v wanted='%s;%s' '
		{ value = substr($0, index($0, "=") + 1) }
		/^\thost_name=/ { host = value; service = "" }
		/^\tservice_description=/ { service = value }
		/^\tcurrent_state=/ { state = value }
		/^\tplugin_output=/ { output = value }
		/^\tlast_check=/ && host ";" service == wanted && value + 0 >= since { print state, output; found = 1 }
		END { exit !found }' status.dat && exit
done; exit 1`, l.HeadPlatform().NagiosVar, order, host, service), want)
}
