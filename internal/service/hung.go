package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"strings"
	"time"

	"muster/internal/command"
)

// SilenceLimit is how long a daemon may ignore a question that costs it no work. A busy one answers
// far sooner, and a command that waits this long still ends within 15 seconds.
const SilenceLimit = 8 * time.Second

// ErrHung follows the name of a daemon that holds its port and says nothing.
var ErrHung = errors.New("does not answer: it is running, but stopped or hung")

// Hung gives ErrHung for the daemon.
func Hung(daemon string) error { return fmt.Errorf("%s %w", daemon, ErrHung) }

// Answers gives a probe that sends a question, if there is one, and fails with ErrHung unless something comes back.
// Listening cannot tell, since the kernel accepts connections for a stopped process.
func Answers(daemon, network string, address netip.AddrPort, question []byte) func(context.Context) error {
	return answers(daemon, network, address.String(), question)
}

// SocketAnswers asks as Answers does, on a Unix socket.
func SocketAnswers(ctx context.Context, daemon, path, question string) error {
	return answers(daemon, "unix", path, []byte(question))(ctx)
}

func answers(daemon, network, address string, question []byte) func(context.Context) error {
	return func(ctx context.Context) error {
		deadline := time.Now().Add(SilenceLimit)
		return RetryResets(ctx, daemon, deadline, func() error { return HungIfTimeout(daemon, ask(ctx, network, address, question, deadline)) })
	}
}

func ask(ctx context.Context, network, address string, question []byte, deadline time.Time) error {
	connection, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, network, address)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	for {
		if network == "udp" { // a datagram may be lost, so ask each second
			_ = connection.SetDeadline(time.Now().Add(time.Second))
		} else {
			_ = connection.SetDeadline(deadline)
		}
		if _, err = connection.Write(question); err == nil {
			_, err = connection.Read(make([]byte, 512))
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) || !time.Now().Before(deadline) {
			return err
		}
	}
}

// IsReset says whether a connection was reset, be it muster's own or that of a program which it ran.
func IsReset(err error) bool {
	return err != nil && strings.Contains(strings.ToLower(err.Error()), "connection reset by peer")
}

// RetryResets repeats try while its connection is reset, and fails with ErrHung at the deadline.
// Once a daemon has left enough connections waiting, FreeBSD resets new ones, where Linux stays silent.
func RetryResets(ctx context.Context, daemon string, deadline time.Time, try func() error) error {
	const pause = 500 * time.Millisecond
	for {
		if err := try(); !IsReset(err) {
			return err
		} else if time.Until(deadline) <= pause {
			return Hung(daemon)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// HungIfTimeout turns a connection's timeout into ErrHung, and leaves any other error.
func HungIfTimeout(daemon string, err error) error {
	if timeout := net.Error(nil); errors.As(err, &timeout) && timeout.Timeout() {
		return Hung(daemon)
	}
	return err
}

// Ping runs a program that a live daemon answers at once, and fails with ErrHung if that does not end in time.
func Ping(ctx context.Context, daemon string, limit time.Duration, env []string, argv ...string) error {
	deadline := time.Now().Add(limit)
	limited, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	err := RetryResets(ctx, daemon, deadline, func() error {
		_, err := command.RunWith(limited, env, argv...)
		return err
	})
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return Hung(daemon)
	}
	return err
}
