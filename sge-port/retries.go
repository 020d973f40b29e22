package sge

import (
	"context"
	"net"
	"regexp"
	"strings"
	"time"
)

// Two refusals of qmaster's come from its own stale state, and not from the site. These steps get past them.

// failedLookupLife is the minute for which qmaster remembers a name that did not resolve, with a margin.
const failedLookupLife = 90 * time.Second

var unresolvedHost = regexp.MustCompile(`can't resolve hostname "([^"]+)"`)

// onceResolved has a step wait for a name that was used before the head knew it, as by a removed node that still runs.
func (s *syncer) onceResolved(add stepFunc) stepFunc {
	return func(ctx context.Context, wanted map[string][]string) error {
		err := add(ctx, wanted)
		name := rememberedAsUnknown(ctx, err)
		if name == "" {
			return err
		}
		report := s.report
		report("qmaster remembers that " + name + " did not resolve: wait up to a minute")
		s.report = func(string) {}
		defer func() { s.report = report }()
		for deadline := time.Now().Add(failedLookupLife); rememberedAsUnknown(ctx, err) != "" && time.Now().Before(deadline); {
			time.Sleep(time.Second)
			if err = s.surveyHosts(ctx); err == nil {
				err = add(ctx, wanted)
			}
		}
		return err
	}
}

// rememberedAsUnknown gives the name that qmaster could not resolve, if the head can.
func rememberedAsUnknown(ctx context.Context, err error) string {
	if err == nil {
		return ""
	}
	match := unresolvedHost.FindStringSubmatch(err.Error())
	if match == nil {
		return ""
	}
	if _, err := net.DefaultResolver.LookupHost(ctx, match[1]); err != nil {
		return ""
	}
	return match[1]
}

// fillGroupsRespooling handles a queue whose last host left it with a job. qmaster then deletes the queue's
// spool directory, and takes no new host until the queue itself is written again.
func (s *syncer) fillGroupsRespooling(ctx context.Context, wanted map[string][]string) error {
	err := s.fillGroups(ctx, wanted)
	if err == nil || !strings.Contains(err.Error(), "to spooling database") {
		return err
	}
	for _, name := range s.queues {
		queue, err := s.Run(ctx, "qconf", "-sq", name)
		if err == nil {
			err = s.change(ctx, "spool the queue "+name+" again", upload{"-Mq", name, parseObject(queue).String()})
		}
		if err != nil {
			return err
		}
	}
	if err := s.surveyGroups(ctx); err != nil {
		return err
	}
	return s.fillGroups(ctx, wanted)
}
