package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	ganglia "muster/ganglia-freebsd"
)

const day = 24 * time.Hour

// span is how far back a node's graphs go.
type span struct {
	Name   string
	length time.Duration
	clock  string // the layout of the time axis
}

var spans = []span{
	{"hour", time.Hour, "15:04"}, {"day", day, "15:04"}, {"week", 7 * day, "Mon 15:04"},
	{"month", 30 * day, "2 Jan"}, {"year", 365 * day, "Jan 2006"},
}

func requestedSpan(request *http.Request) (span, error) {
	name := cmp.Or(request.URL.Query().Get("span"), spans[0].Name)
	for _, span := range spans {
		if span.Name == name {
			return span, nil
		}
	}
	return span{}, refuse(http.StatusBadRequest, "%q is not a span; the spans are hour, day, week, month and year", name)
}

// historyReaders bounds how many rrdtool processes a crowd of visitors can start.
var historyReaders = semaphore.NewWeighted(4)

func (s *Snapshot) history(ctx context.Context, node *Node, span span) (ganglia.History, error) {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout)
	defer cancel()
	if err := historyReaders.Acquire(ctx, 1); err != nil {
		return ganglia.History{}, refuse(http.StatusServiceUnavailable, "too many graphs are being drawn")
	}
	defer historyReaders.Release(1)
	var metrics []string
	for _, chart := range charts {
		for _, series := range chart.series {
			metrics = append(metrics, series.metric)
		}
	}
	history, err := ganglia.ReadHistory(ctx, s.site, node.described, metrics, s.Taken.Add(-span.length), s.Taken)
	if errors.Is(err, ganglia.ErrNoHistory) {
		err = refuse(http.StatusNotFound, "%w", err)
	}
	return history, err
}
