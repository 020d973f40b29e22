package service

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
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
		connection, err := (&net.Dialer{Deadline: deadline}).DialContext(ctx, network, address)
		if err != nil {
			return HungIfTimeout(daemon, err)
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
				return HungIfTimeout(daemon, err)
			}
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
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	_, err := command.RunWith(limited, env, argv...)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return Hung(daemon)
	}
	return err
}
