package ganglia

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strconv"
	"time"

	"golang.org/x/text/encoding/charmap"

	"muster/internal/service"
)

// staleSeconds is how long a node may be silent before its last figures are dropped.
const staleSeconds = 60

// Host is what the collector last heard from one node.
type Host struct {
	Name    string // as the collector resolved it, which names the node's RRD directory
	Metrics map[string]string
}

// Number gives a numeric metric, if the node reports it.
func (h Host) Number(metric string) (float64, bool) {
	value, err := strconv.ParseFloat(h.Metrics[metric], 64)
	return value, err == nil
}

// Read asks the head's collector for the nodes that it hears, keyed by address.
func Read(ctx context.Context) (hosts map[netip.Addr]Host, err error) {
	err = service.RetryResets(ctx, "gmond", time.Now().Add(service.SilenceLimit), func() (err error) {
		hosts, err = readOnce(ctx)
		return err
	})
	return hosts, err
}

func readOnce(ctx context.Context) (map[netip.Addr]Host, error) {
	connection, err := service.Dial(ctx, loopback, gmondPort)
	if err != nil {
		return nil, fmt.Errorf("gmond is down: %w", err)
	}
	defer func() { _ = connection.Close() }()
	hosts, err := parse(watchedConn{connection})
	return hosts, service.HungIfTimeout("gmond", err)
}

// watchedConn limits each silence and not the whole answer, which is long in a large cluster.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(buffer []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(service.SilenceLimit))
	return c.Conn.Read(buffer)
}

func parse(dump io.Reader) (map[netip.Addr]Host, error) {
	var document struct {
		Hosts []struct {
			Name    string     `xml:"NAME,attr"`
			IP      netip.Addr `xml:"IP,attr"`
			Silent  int        `xml:"TN,attr"`
			Metrics []struct {
				Name  string `xml:"NAME,attr"`
				Value string `xml:"VAL,attr"`
			} `xml:"METRIC"`
		} `xml:"CLUSTER>HOST"`
	}
	decoder := xml.NewDecoder(dump)
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) {
		return charmap.ISO8859_1.NewDecoder().Reader(input), nil
	}
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("reading gmond's answer: %w", err)
	}
	hosts := make(map[netip.Addr]Host, len(document.Hosts))
	for _, heard := range document.Hosts {
		if heard.Silent > staleSeconds {
			continue
		}
		host := Host{Name: heard.Name, Metrics: make(map[string]string, len(heard.Metrics))}
		for _, metric := range heard.Metrics {
			host.Metrics[metric.Name] = metric.Value
		}
		hosts[heard.IP] = host
	}
	return hosts, nil
}
