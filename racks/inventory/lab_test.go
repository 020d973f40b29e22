package inventory_test

import (
	"strings"
	"testing"

	"muster/lab/labtest"
)

// followGuide runs the page's setup on the head, and gives a shell where both tools read the site.
func followGuide(t *testing.T, lab *labtest.Lab) labtest.Shell {
	dir := lab.Sh(t, "mktemp -d")
	t.Cleanup(func() { lab.Sh(t, "rm -r "+dir) })
	shell := lab.After("cd " + dir + "; export LC_ALL=C.UTF-8 XDG_CONFIG_HOME=$PWD ANSIBLE_HOME=$PWD ANSIBLE_SSH_ARGS=-C")
	shell.Sh(t, `mkdir -p clustershell/groups.conf.d; printf '[Main]\nconfdir: $CFGDIR/groups.conf.d\n' >clustershell/groups.conf`)
	guide := labtest.ReadGuide(t, "../../docs/inventory.md")
	guide.Substitute(t, "/etc/clustershell", "clustershell", "the machine's own ClusterShell is left alone")
	first, second := lab.Nodes[0], lab.Nodes[1]
	guide.Follow(t, shell, "Ansible", first+" | CHANGED", second+" | CHANGED", "load average")
	guide.Follow(t, shell, "ClusterShell", "(2)\n---------------\n")
	return shell
}

func TestBothToolsReachTheNodes(t *testing.T) {
	labtest.Require(t)
	require(t, "ansible", "clush")
	lab := labtest.New(t, 2)
	shell, second := followGuide(t, lab), lab.Nodes[1]
	lab.Sh(t, "muster node set --no-apply "+second+" groups=gpu")
	if got := shell.Sh(t, "clush -S -w @muster:gpu hostname"); !strings.HasPrefix(got, second+": "+second) || strings.Contains(got, "\n") {
		t.Errorf("clush gave %q", got)
	}
	// This module is Python, and is copied to the node.
	got := shell.Sh(t, "ansible -i inventory gpu -m command -a 'echo {{ muster_role }} at {{ muster_ip }}'", second+" | CHANGED", "compute at "+lab.Sh(t, "getent hosts "+second+" | cut -d ' ' -f 1"))
	if strings.Contains(got, lab.Nodes[0]) {
		t.Errorf("ansible gave %q", got)
	}
}

// A node's root is read-only, and has no Python.
func TestFreeBSDAnsibleAndClush(t *testing.T) {
	lab := labtest.FreeBSD(t)
	require(t, "ansible", "clush")
	shell := followGuide(t, lab)
	shell.Sh(t, `printf '#!/bin/sh\necho "$1 runs $(uname -s)"\n' >probe
		ansible -i inventory `+lab.Nodes[0]+` -m script -a 'probe {{ muster_role }}'`, "compute runs FreeBSD")
}
