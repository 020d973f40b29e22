package fanout

import (
	"context"
	"errors"
	"net"
	"testing"
	"time"
)

// lateContext has a deadline but does not end at it, like one whose timer a busy machine has yet to run.
type lateContext struct {
	context.Context
	deadline time.Time
}

func (c lateContext) Deadline() (time.Time, bool) { return c.deadline, true }

// offNode is on a link of the test's namespace where every packet is lost.
func offNode(t *testing.T) Target {
	sh(t, "/", `ip link add here type veth peer name there; ip address add 10.9.0.1/24 dev here
		ip link set here up; ip link set there up; ip neighbour add 10.9.0.2 lladdr 02:00:00:00:00:02 dev here`)
	t.Cleanup(func() { sh(t, "/", "ip link delete here") })
	return Target{Name: "off", Address: "10.9.0.2"}
}

func TestANodeThatIsOffIsSilentWhicheverTimerFiresFirst(t *testing.T) {
	options, off := serve(t), offNode(t)
	options.ConnectTimeout = 500 * time.Millisecond
	dialer, err := newDialer(options)
	must(t, err)
	defer dialer.close()
	for _, ctx := range []context.Context{lateContext{t.Context(), time.Now().Add(50 * time.Millisecond)}, t.Context()} {
		if _, err := dialer.dial(ctx, off); !errors.Is(err, ErrSilent) || err.Error() != "no answer in 500ms" {
			t.Errorf("with a %T: %v", ctx, err)
		}
	}
}

func TestOnlyANodeThatGivesNoSignOfLifeIsSilent(t *testing.T) {
	options := serve(t)
	options.ConnectTimeout = 500 * time.Millisecond
	hung, err := net.Listen("tcp4", ":2224")
	must(t, err)
	defer func() { must(t, hung.Close()) }()
	sh(t, "/", "ip route add unreachable 10.9.1.0/24")
	defer sh(t, "/", "ip route delete 10.9.1.0/24")
	for _, c := range []struct {
		address string
		port    int
		cause   string
		silent  bool
	}{
		{"10.9.1.1", 22, "no route to host", true},
		{"10.9.2.1", 22, "network is unreachable", true},
		{"127.0.0.1", 2225, "connection refused", false},
		{"127.0.0.1", 2224, "no answer in 500ms", false},
	} {
		options.Port = c.port
		outputs, err := Gather(t.Context(), []Target{{Name: "n1", Address: c.address}}, "true", options)
		must(t, err)
		checkSummary(t, outputs, "n1: unreachable: "+c.cause)
		if errors.Is(outputs[0].Err, ErrSilent) != c.silent {
			t.Errorf("%s: silent is not %v", c.cause, c.silent)
		}
	}
}
