package sge

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/sge-port/accounting"
)

var (
	//go:embed submit-host.sh
	submitHostScript []byte
	//go:embed submit-host.rc
	submitHostRC []byte
)

// loginFiles make a login node a client of the cell, with the head's default requests.
func loginFiles(site *racks.Site, profile *racks.Profile) []service.File {
	if profile.Role != racks.Login {
		return nil
	}
	const verifier = "/etc/muster/verify-job"
	onHead, _ := os.ReadFile(requestFile(site)) // there is none before the first apply
	_, adminLines, _ := bytes.Cut(onHead, []byte(service.BlockEnd))
	return append(nodeNoticeFiles(), []service.File{
		// qmaster refuses locked users, so an unlock needs no push.
		{Path: verifier, Data: jobVerifier(site, nil), Mode: 0o755},
		{Path: "/etc/muster/sge_request", Data: append(defaultRequest(site, verifier), adminLines...)},
		{Path: "/etc/muster/job-records", Data: mountedRecords(site, profile)},
		{Path: "/etc/muster/submit-host", Data: submitHostScript, Mode: 0o755},
		{Path: "/etc/rc.d/muster_submit", Data: submitHostRC, Mode: 0o755},
		{Path: "/etc/muster/configure.d/submit-host.sh", Data: []byte("# At boot /var is still read-only, and rc.d/muster_submit does this.\n[ ! -w /var ] || sh /etc/muster/submit-host\n")},
	}...)
}

// mountedRecords has a line for each of qmaster's records that the node mounts: the file's name, and its path on the node.
func mountedRecords(site *racks.Site, profile *racks.Profile) (lines []byte) {
	onHead := accounting.PathsOn(site.Platform)
	for _, file := range []string{onHead.Accounting, onHead.Submissions, onHead.Losses(), onHead.Log} {
		for _, mount := range profile.Mounts {
			if server, source := mount.Origin(); server == "" && state.Within(file, source) {
				lines = fmt.Appendf(lines, "%s %s\n", path.Base(file), path.Join(mount.Path, strings.TrimPrefix(file, source)))
			}
		}
	}
	return lines
}

const submitHostKind = "submit host"

// setSubmitHosts lets the head and the login nodes submit. One that the admin added stays.
func (s *syncer) setSubmitHosts(ctx context.Context, _ map[string][]string) error {
	present, logins := shortNames(s.submitHosts), racks.Names(racks.WithRole(s.site.Nodes, racks.Login))
	var faults []error
	if head := s.site.Head.Name; !present[head] {
		faults = append(faults, s.command(ctx, "add the submit host "+head, "-as", head))
	}
	if missing := slices.DeleteFunc(slices.Clone(logins), func(name string) bool { return present[name] }); len(missing) > 0 {
		if err := s.own(submitHostKind, missing...); err != nil {
			return err
		}
		faults = append(faults, s.command(ctx, "add the submit host "+nodeset.Fold(missing), "-as", missing...))
	}
	for _, name := range s.managedObjects.made(submitHostKind) {
		if slices.Contains(logins, name) {
			continue
		}
		if present[name] {
			if err := s.command(ctx, "remove the submit host "+name, "-ds", name); err != nil {
				faults = append(faults, err)
				continue
			}
		}
		s.managedObjects.disown(submitHostKind, name)
	}
	return errors.Join(faults...)
}
