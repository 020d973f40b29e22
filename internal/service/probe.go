package service

import (
	"context"
	"net"
	"net/netip"
	"time"
)

// Dial connects to a TCP port, within a limit that suits a local network.
func Dial(ctx context.Context, address netip.Addr, port uint16) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 3 * time.Second}
	return dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address, port).String())
}

// Listening gives a probe that fails unless something accepts connections on the port.
func Listening(address netip.Addr, port uint16) func(context.Context) error {
	return func(ctx context.Context) error {
		connection, err := Dial(ctx, address, port)
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

// Await tries until try succeeds. After limit it gives the last error.
func Await(ctx context.Context, limit time.Duration, try func(context.Context) error) error {
	deadline := time.Now().Add(limit)
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		err := try(ctx)
		if err == nil || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
