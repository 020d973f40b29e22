package fanout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sync/errgroup"
)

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
	var sinkErr, stopErr error
	switch {
	case err == nil:
		stopped := make(chan error, 1)
		keep := context.AfterFunc(limited, func() { stopped <- conn.stop(channel, dialer.ConnectTimeout) })
		sinkErr = j.execute(conn, channel, requests, result, cancel)
		if keep() {
			return sinkErr
		}
		stopErr = <-stopped
	case limited.Err() == nil:
		result.Status, result.Err = Unreachable, fmt.Errorf("it opened no session: %w", dialer.plainCause(err))
		return nil
	}
	result.Status, result.ExitCode, result.Err = Interrupted, -1, stopErr
	if ctx.Err() == nil && sinkErr == nil {
		result.Status, result.Err = TimedOut, fmt.Errorf("still running after %v", dialer.CommandTimeout)
		if stopErr != nil {
			result.Err = fmt.Errorf("%w; %w", result.Err, stopErr)
		}
	}
	return sinkErr
}

// execute starts the command and follows it to its end. It calls abort if the sink fails.
func (j job) execute(conn *connection, channel ssh.Channel, requests <-chan *ssh.Request, result *Result, abort func()) error {
	result.Status, result.Err = Failed, ErrConnectionLost
	command := j.command
	if conn.isOpenSSH() {
		command = gateLine + command
	}
	if accepted, err := request(channel, "exec", command); !accepted {
		if err == nil {
			result.Err = errors.New("sshd refused the command")
		}
		return nil
	}

	var streams errgroup.Group
	sendInput := func(first string) {
		streams.Go(func() error {
			// A command need not read its input: its exit status says whether it succeeded.
			_, _ = io.WriteString(channel, first)
			if j.input != nil {
				_ = j.input(channel)
			}
			_ = channel.CloseWrite()
			return nil
		})
	}
	var output io.Reader = channel
	if conn.isOpenSSH() {
		output = newGateReader(channel, func(session int) {
			conn.loginTime.Store(int64(time.Since(conn.dialled)))
			if conn.gate.open(session) {
				sendInput("\n")
			}
		})
	} else {
		sendInput("")
	}
	stdout, stderr := j.sink.Open(result.Node)
	streams.Go(func() error { return conn.socket.relay(stdout, output, abort) })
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

// isOpenSSH recognizes a server that is known to start each command in a session of its own, with setsid.
func (c *connection) isOpenSSH() bool {
	return bytes.HasPrefix(c.ServerVersion(), []byte("SSH-2.0-OpenSSH"))
}

func (c *connection) hangUp() { _ = c.Close() }

func request(channel ssh.Channel, kind, argument string) (accepted bool, err error) {
	return channel.SendRequest(kind, true, ssh.Marshal(struct{ Argument string }{argument}))
}
