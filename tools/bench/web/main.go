// Command web times muster web's routes on a made-up cluster, beside Go's file
// server sending the same bytes from a static file, and beside a tenth of the nodes.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"muster/internal/web"
	"muster/internal/web/webtest"
)

var (
	nodes  = flag.Int("nodes", 10000, "nodes in the cluster")
	rounds = flag.Int("rounds", 11, "requests for each figure; the median is shown")

	routes = []string{"/", "/racks/1", "/nodes", "/nodes/r01n01", "/queue", "/api/cluster", "/metrics"}
)

// timing is one route's figures. first is the first request after a new snapshot, with the joining of that snapshot.
type timing struct {
	bytes                int
	first, later, static time.Duration
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	small, err := measure(*nodes / 10)
	if err != nil {
		log.Fatal(err)
	}
	large, err := measure(*nodes)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("muster web at %d nodes, median of %d requests, in ms\n", *nodes, *rounds)
	fmt.Printf("%-16s %7s %8s %12s %7s %14s %14s %7s\n", "route", "kB", "request", "static file", "ratio", "new snapshot", fmt.Sprint("at ", *nodes/10), "ratio")
	for i, route := range routes {
		l, s := large[i], small[i]
		fmt.Printf("%-16s %7d %8.2f %12.2f %6.1fx %14.1f %14.1f %6.1fx\n", route, l.bytes/1000,
			ms(l.later), ms(l.static), ms(l.later)/ms(l.static), ms(l.first), ms(s.first), ms(l.first)/ms(s.first))
	}
}

func ms(length time.Duration) float64 { return length.Seconds() * 1000 }

func measure(nodes int) ([]timing, error) {
	dir, err := os.MkdirTemp("", "muster-web")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	readings, err := webtest.Readings(dir, nodes, "")
	if err != nil {
		return nil, err
	}
	var latest atomic.Pointer[web.Snapshot]
	both := http.NewServeMux()
	both.Handle("/", web.Handler(latest.Load, nil))
	both.Handle("/static", http.FileServer(http.Dir(dir)))
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()
	go func() { _ = http.Serve(listener, both) }()
	client := &http.Client{Transport: &http.Transport{DisableCompression: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", listener.Addr().String())
	}}}

	var timings []timing
	for _, route := range routes {
		var t timing
		if t.first, err = median(func() error { latest.Store(readings.Snapshot()); return get(client, route, io.Discard) }); err != nil {
			return nil, err
		}
		if t.later, err = median(func() error { return get(client, route, io.Discard) }); err != nil {
			return nil, err
		}
		if t.bytes, err = save(client, route, filepath.Join(dir, "static")); err != nil {
			return nil, err
		}
		if t.static, err = median(func() error { return get(client, "/static", io.Discard) }); err != nil {
			return nil, err
		}
		timings = append(timings, t)
	}
	return timings, nil
}

func get(client *http.Client, route string, into io.Writer) error {
	response, err := client.Get("http://localhost" + route)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", route, response.Status)
	}
	_, err = io.Copy(into, response.Body)
	return err
}

func save(client *http.Client, route, file string) (int, error) {
	var body bytes.Buffer
	if err := get(client, route, &body); err != nil {
		return 0, err
	}
	return body.Len(), os.WriteFile(file, body.Bytes(), 0o644)
}

func median(work func() error) (time.Duration, error) {
	times := make([]time.Duration, max(*rounds, 1))
	for i := range times {
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}
