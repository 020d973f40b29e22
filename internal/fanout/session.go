package fanout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"
)

// stopGrace is how long a node gets to take the order to stop its command.
const stopGrace = time.Second

// killSiblings ends the other sessions of its own connection: each is a child of
// the connection's sshd process, and leads a process group.
const killSiblings = `exec sh -c 'for p in $(pgrep -P $PPID); do [ $p = $$ ] || kill -s TERM -- -$p; done'`

// ErrConnectionLost is the cause when a node went away while its command ran, as on a reboot.
var ErrConnectionLost = errors.New("the connection was lost")

// run does the job on one node and fills in result. Its error is the sink's.
func (j job) run(ctx context.Context, dialer *dialer, target Target, result *Result) error {
	conn, err := dialer.dial(ctx, target)
	if err != nil {
		if ctx.Err() == nil {
			result.Status, result.Err = Unreachable, err
		}
		return nil
	}
	defer conn.hangUp()

	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	if dialer.CommandTimeout > 0 {
		defer time.AfterFunc(dialer.CommandTimeout, cancel).Stop()
	}

	// A node with a hung disk can take a login and never open a session.
	keep := context.AfterFunc(limited, conn.hangUp)
	stuck := time.AfterFunc(dialer.ConnectTimeout, conn.hangUp)
	channel, requests, err := conn.OpenChannel("session", nil)
	keep()
	if !stuck.Stop() {
		err = fmt.Errorf("no answer in %v", dialer.ConnectTimeout)
	}
	var sinkErr error
	switch {
	case err == nil:
		stopped := make(chan struct{})
		keep := context.AfterFunc(limited, func() { conn.stop(channel); close(stopped) })
		sinkErr = j.execute(conn, channel, requests, result, cancel)
		if keep() {
			return sinkErr
		}
		<-stopped
	case limited.Err() == nil:
		result.Status, result.Err = Unreachable, fmt.Errorf("it opened no session: %w", dialer.plainCause(err))
		return nil
	}
	result.Status, result.ExitCode, result.Err = Interrupted, -1, nil
	if ctx.Err() == nil && sinkErr == nil {
		result.Status, result.Err = TimedOut, fmt.Errorf("still running after %v", dialer.CommandTimeout)
	}
	return sinkErr
}

// execute starts the command and follows it to its end. It calls abort if the sink fails.
func (j job) execute(conn *connection, channel ssh.Channel, requests <-chan *ssh.Request, result *Result, abort func()) error {
	result.Status, result.Err = Failed, ErrConnectionLost
	if accepted, err := request(channel, "exec", j.command); !accepted {
		if err == nil {
			result.Err = errors.New("sshd refused the command")
		}
		return nil
	}

	var streams errgroup.Group
	streams.Go(func() error {
		// A command need not read its input: its exit status says how it fared.
		if j.input != nil {
			_ = j.input(channel)
		}
		_ = channel.CloseWrite()
		return nil
	})
	stdout, stderr := j.sink.Open(result.Node)
	streams.Go(func() error { return conn.socket.relay(stdout, channel, abort) })
	streams.Go(func() error { return conn.socket.relay(stderr, channel.Stderr(), abort) })
	for request := range requests {
		result.record(request)
	}
	return streams.Wait()
}

// record takes the command's end from one of the node's requests (RFC 4254, 6.10).
func (r *Result) record(request *ssh.Request) {
	var exit struct{ Code uint32 }
	var signal struct {
		Name string
		Rest []byte `ssh:"rest"`
	}
	switch {
	case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
		r.Status, r.ExitCode, r.Err = OK, int(exit.Code), nil
		if exit.Code != 0 {
			r.Status, r.Err = Failed, fmt.Errorf("exit status %d", exit.Code)
		}
	case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
		r.Err = fmt.Errorf("killed by SIG%s", signal.Name)
	default:
		_ = request.Reply(false, nil) // Any answer satisfies a keep-alive.
	}
}

// stop ends the command, which a mere hang-up would leave running, and then the connection.
func (c *connection) stop(channel ssh.Channel) {
	defer c.hangUp()
	defer time.AfterFunc(stopGrace, c.hangUp).Stop()
	signalled, err := request(channel, "signal", string(ssh.SIGTERM))
	if signalled || err != nil || !bytes.HasPrefix(c.ServerVersion(), []byte("SSH-2.0-OpenSSH")) {
		return
	}
	// Some versions of OpenSSH pass no signal to root's sessions.
	killer, requests, err := c.OpenChannel("session", nil)
	if err != nil {
		return
	}
	if started, _ := request(killer, "exec", killSiblings); started {
		ssh.DiscardRequests(requests)
	}
}

func (c *connection) hangUp() { _ = c.Close() }

func request(channel ssh.Channel, kind, argument string) (accepted bool, err error) {
	return channel.SendRequest(kind, true, ssh.Marshal(struct{ Argument string }{argument}))
}
