package nodestate

import (
	"context"
	"errors"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"muster/internal/service"
	"muster/racks"
	sge "muster/sge-port"
)

const (
	sshPort = 22
	// probesAtOnce stays below the usual limit of 1,024 open files.
	probesAtOnce = 900
	// pollLimit is shorter than a report's limit, since a loop asks again.
	pollLimit = 2 * time.Second
)

// ports is what a node's ports show.
type ports struct {
	alive       bool // its kernel answers, if only to refuse
	ssh, execd  bool
	versionLine string // sshd's, if asked for
}

func probePorts(ctx context.Context, node *racks.Node, withVersion bool) ports {
	connection, err := service.Dial(ctx, node.IP, sshPort)
	if err != nil {
		return ports{alive: showsLife(err)}
	}
	found := ports{alive: true, ssh: true}
	if withVersion {
		found.versionLine = readVersionLine(connection)
	}
	_ = connection.Close()
	found.execd = service.Listening(node.IP, sge.ExecdPort)(ctx) == nil
	return found
}

func showsLife(err error) bool { return err == nil || errors.Is(err, syscall.ECONNREFUSED) }

func probeEach(nodes []*racks.Node, probe func(i int, node *racks.Node)) {
	var probes errgroup.Group
	probes.SetLimit(probesAtOnce)
	for i, node := range nodes {
		probes.Go(func() error { probe(i, node); return nil })
	}
	_ = probes.Wait()
}

func poll(ctx context.Context, node *racks.Node, port uint16) error {
	ctx, cancel := context.WithTimeout(ctx, pollLimit)
	defer cancel()
	return service.Listening(node.IP, port)(ctx)
}

// SSHAnswers says whether the node's sshd accepts a connection.
func SSHAnswers(ctx context.Context, node *racks.Node) bool { return poll(ctx, node, sshPort) == nil }

// ExecdAnswers says whether the node's execd accepts a connection.
func ExecdAnswers(ctx context.Context, node *racks.Node) bool {
	return poll(ctx, node, sge.ExecdPort) == nil
}
