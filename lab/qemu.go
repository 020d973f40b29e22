package lab

import (
	"context"
	"time"
)

// FreeBSD holds the options of a lab whose nodes are QEMU machines.
type FreeBSD struct{}

// prepareNodes runs after the site is written and before its first apply. It gives the nodes' kind.
func (l Lab) prepareNodes(context.Context, Options) (string, error) { return Namespace, nil }

// readiness gives the time that nodes have to come up, and the states of one that has not.
func (l Lab) readiness() (time.Duration, string) {
	return 3 * time.Minute, "unreachable,absent,execd-down,unmonitored"
}
