// Package discover finds machines that ask for DHCP and are not in the site, and adds them as nodes.
package discover

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	dhcptftp "muster/dhcp-tftp"
	"muster/internal/ops/edit"
	"muster/racks"
)

const pollInterval = time.Second / 2

// Search says which unknown machines to look for.
type Search struct {
	Dir    string        // the site's
	Within time.Duration // a machine that has been silent for longer is left out
	Prefix string        // of the MACs, from ParsePrefix
	Count  int           // the most machines to find; no limit if zero
}

// Handler gets the MACs of machines, in the order in which they were powered on.
type Handler func(macs []string) error

// ParsePrefix reads the start of a MAC in any usual notation.
func ParsePrefix(text string) (prefix string, ok bool) {
	prefix = strings.ToLower(strings.NewReplacer(":", "", "-", "", ".", "").Replace(text))
	return prefix, strings.Trim(prefix, "0123456789abcdef") == ""
}

// List gives the machines that have asked already, in the order in which they were powered on.
func (s Search) List() ([]dhcptftp.UnknownMAC, error) {
	found, err := s.read(time.Now().Add(-s.Within))
	return s.limit(found, 0), err
}

// Watch skips the machines that are on already, and hands over the others as they ask, until it has Count or timeout passes.
// The order is the log's, so machines that start while handle runs keep their places.
func (s Search) Watch(ctx context.Context, timeout time.Duration, say func(string, ...any), handle Handler) error {
	since := time.Now().Add(-s.Within)
	early, err := s.read(since)
	if err != nil {
		return err
	}
	seen, started := map[string]bool{}, time.Now()
	for _, machine := range early {
		seen[machine.MAC] = true
		say("skipping %s, which has been asking since %s", machine.MAC, machine.First.Format(time.Stamp))
	}
	say("watching: power the machines on one by one; Ctrl-C ends it")
	for handled := 0; s.Count == 0 || handled < s.Count; time.Sleep(pollInterval) {
		if late := timeout > 0 && time.Since(started) > timeout; late && s.Count > 0 {
			return fmt.Errorf("only %d of %d machines asked within %s", handled, s.Count, timeout)
		} else if late || ctx.Err() != nil {
			return ctx.Err()
		}
		found, err := s.read(since)
		found = s.limit(slices.DeleteFunc(found, func(machine dhcptftp.UnknownMAC) bool { return seen[machine.MAC] }), handled)
		if err == nil && len(found) > 0 {
			err = handle(MACs(found))
		}
		if err != nil {
			return err
		}
		for _, machine := range found {
			seen[machine.MAC] = true
		}
		handled += len(found)
	}
	return nil
}

// read loads the site each time, since it may have gained nodes.
func (s Search) read(since time.Time) ([]dhcptftp.UnknownMAC, error) {
	site, err := racks.Load(s.Dir)
	if err != nil {
		return nil, err
	}
	found, err := dhcptftp.UnknownMACs(site, since)
	return slices.DeleteFunc(found, func(machine dhcptftp.UnknownMAC) bool {
		return !strings.HasPrefix(strings.ReplaceAll(machine.MAC, ":", ""), s.Prefix)
	}), err
}

func (s Search) limit(found []dhcptftp.UnknownMAC, handled int) []dhcptftp.UnknownMAC {
	if s.Count == 0 {
		return found
	}
	return found[:min(len(found), s.Count-handled)]
}

// MACs gives the machines' MACs.
func MACs(found []dhcptftp.UnknownMAC) (macs []string) {
	for _, machine := range found {
		macs = append(macs, machine.MAC)
	}
	return macs
}

// Adder gives a Handler that adds machines as nodes, in units that go on upwards from call to call. saved gets their names.
func Adder(ctx context.Context, editor edit.Editor, cells edit.NewNodes, saved func(names []string) error) Handler {
	return func(macs []string) error {
		editor.Say("found %s", strings.Join(macs, " "))
		return editor.AddNodes(ctx, cells.Table(macs), 0, saved)
	}
}
