// Package portaltest starts `muster portal` as a user on a lab's head, of either kind, and uses it as a browser would:
//
//	portal := portaltest.Start(t, lab, "ada")
//	job := portal.Submit(t, "mpi", map[string]string{"mpi": "mpich", "program": "examples/hello-mpich", "cores": "4"})
//	portal.Await(t, "jobs/"+job, "rank 3 of 4")
package portaltest

import (
	"context"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"muster/lab/labtest"
)

// Portal is a running portal, with a client that it has let in.
type Portal struct {
	*Client
	// Printed is all that it said at its start, and Origin and Token are from the address in that.
	Printed, Origin, Token string
	// PID is its process, and Log the file of its output, on the head.
	PID, Log string
	// Stop ends it and waits. The test's end does so too.
	Stop func()
}

var address = regexp.MustCompile(`(http://\S+)/\?token=(\S+)`)

// Start runs the portal with these flags.
func Start(t *testing.T, lab *labtest.Lab, user string, flags ...string) *Portal {
	t.Helper()
	shell := lab.As(user)
	p := &Portal{Log: shell.Sh(t, "mktemp $HOME/.portal-log.XXXXXX")}
	p.PID = shell.Sh(t, "nohup muster portal "+strings.Join(flags, " ")+" </dev/null >"+p.Log+" 2>&1 & echo $!")
	p.Stop = sync.OnceFunc(func() {
		said, _ := shell.Try("kill " + p.PID + "; while kill -0 " + p.PID + " 2>/dev/null; do sleep 0.1; done; sed '1,/^Ctrl-C/d' " + p.Log + "; rm " + p.Log)
		if said != "" {
			t.Errorf("the portal complained:\n%s", said)
		}
	})
	t.Cleanup(p.Stop)
	p.Printed = shell.Sh(t, "until grep -q ^Ctrl-C "+p.Log+" || ! kill -0 "+p.PID+"; do sleep 0.1; done; cat "+p.Log, "token=")
	found := address.FindStringSubmatch(p.Printed)
	p.Origin, p.Token = found[1], found[2]
	transport := &http.Transport{
		DialContext:     func(_ context.Context, _, address string) (net.Conn, error) { return dialOnHead(lab, address) },
		IdleConnTimeout: time.Minute, // before the portal's own, since nc need not pass a close on
	}
	t.Cleanup(transport.CloseIdleConnections)
	p.Client = Login(t, transport, found[0])
	return p
}

// dialOnHead connects through a program on the head, as an ssh tunnel does.
func dialOnHead(lab *labtest.Lab, address string) (net.Conn, error) {
	argv := []string{"socat", "-", "TCP4:" + address}
	if lab.IsFreeBSD() {
		argv = append([]string{"nc", "-N"}, strings.Split(address, ":")...)
	}
	near, far := net.Pipe()
	relay := lab.OnHead(context.Background(), "root", argv...)
	relay.Stdin, relay.Stdout, relay.WaitDelay = far, far, time.Second
	if err := relay.Start(); err != nil {
		return nil, err
	}
	go func() { _, _ = relay.Wait(), far.Close() }()
	return near, nil
}

// Await fetches a route again and again until it shows each of wants.
func (p *Portal) Await(t *testing.T, route string, wants ...string) Page {
	t.Helper()
	for deadline := time.Now().Add(labtest.WaitLimit); ; time.Sleep(time.Second) {
		page := p.Get(t, route)
		if len(labtest.Missing(page.Text(), wants...)) == 0 || time.Now().After(deadline) {
			return page.Has(t, http.StatusOK, wants...)
		}
	}
}
