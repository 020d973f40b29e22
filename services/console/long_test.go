package console_test

import (
	"testing"

	"muster/lab/labtest"
)

// The device is a pseudo-terminal, whose other side is joined to the node's serial port.
func TestLongConsoleOnADeviceOfAFreeBSDHead(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	t.Cleanup(func() { l.Sh(t, "kill $(cat /var/run/cable.pid) || :") })
	l.KeepSite(t)
	l.Sh(t, `kldload -n pty; daemon -f -p /var/run/cable.pid sh -c 'exec nc 10.5.249.2 7000 <>/dev/ptyp0 >&0'
muster node set r01n02 console=/dev/ttyp0`, "restart conserver")
	l.Eventually(t, "stty -f /dev/ttyp0 speed", "115200")
	l.Eventually(t, `ssh -n r01n02 "echo by cable $$ >/dev/console"; sleep 1; muster console --log r01n02 | grep "by cable $$"`, "by cable")
	l.Eventually(t, `(sleep 3; printf '\r'; sleep 3; printf '\005c.'; sleep 1) | timeout 60 script -q /dev/null muster console r01n02`, "login:")
	l.Fails(t, "pgrep -f 'ipmitool.*10.5.249.[2] '")
}
