package labtest

import (
	"net"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

// Listen gives a TCP listener in the outer namespace, until the test ends. A FreeBSD head reaches it at lab.OuterAddress.
func (l *Lab) Listen(t *testing.T, address string) (listener net.Listener) {
	t.Helper()
	err := inNetwork(l.OuterNetwork(), func() (err error) {
		listener, err = net.Listen("tcp4", address)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// Dial connects from the outer namespace. The address must be numeric.
func (l *Lab) Dial(address string) (connection net.Conn, err error) {
	err = inNetwork(l.OuterNetwork(), func() (err error) {
		connection, err = net.Dial("tcp4", address)
		return err
	})
	return connection, err
}

// Background runs a script in the outer namespace until the test ends, and gives its process group there.
func (l *Lab) Background(t *testing.T, script string) (group string) {
	t.Helper()
	log := l.Outer().Sh(t, "mktemp /run/background.XXXXXX")
	group = l.Outer().Sh(t, "setsid sh -ec "+shellescape.Quote(script)+" </dev/null >"+log+" 2>&1 & echo $!")
	t.Cleanup(func() {
		said := l.Outer().Sh(t, "kill -KILL -"+group+" 2>/dev/null || :; tail -n 20 "+log+"; rm "+log)
		if t.Failed() {
			t.Logf("$ %s\n%s", script, said)
		}
	})
	return group
}
