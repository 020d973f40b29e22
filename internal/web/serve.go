package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"time"

	"muster/racks"
)

// IsPublic says whether other machines can reach the listener.
func IsPublic(listener net.Listener) bool {
	address, isTCP := listener.Addr().(*net.TCPAddr)
	return isTCP && !address.IP.IsLoopback()
}

// OwnNames are the names by which other machines know the head, when it was told to listen on ADDRESS:PORT.
func OwnNames(site *racks.Site, listen string) []string {
	own, _ := os.Hostname()
	given, _, _ := net.SplitHostPort(listen)
	return []string{own, given, site.Head.Name, site.Head.Name + "." + site.Network.Domain}
}

// Serve answers requests for the host names until ctx ends.
func Serve(ctx context.Context, listener net.Listener, watcher *Watcher, names []string) error {
	server := &http.Server{
		Handler:           Handler(watcher.Latest, names),
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
