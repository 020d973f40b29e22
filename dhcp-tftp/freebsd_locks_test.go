package dhcptftp_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// The first node stands in for a site's own NFSv3 server, so that one power cut tries both kinds of lock.
func TestFreeBSDLocksHoldBetweenNodes(t *testing.T) {
	l := labtest.FreeBSD(t)
	first, second := l.On(l.Nodes[0]), l.On(l.Nodes[1])
	const home, filer = "/home/locks/file", "/var/filer/file"
	t.Cleanup(func() {
		l.Sh(t, "cd /etc/muster; mv cluster.toml.saved cluster.toml; mv nodes.csv.saved nodes.csv; muster apply; rm -r /home/locks")
		second.Sh(t, "/usr/libexec/muster/fetch-settings; umount -f /var/filer")
		first.Sh(t, "for daemon in nfsd mountd; do service $daemon onestop; done; rm -r /etc/exports /var/filer")
	})
	l.Sh(t, `install -d -m 1777 /home/locks; cd /etc/muster; cp cluster.toml cluster.toml.saved; cp nodes.csv nodes.csv.saved
		printf '[[mounts]]\npath = "/var/filer"\nsource = "`+l.Nodes[0]+`:/var/filer"\ngroups = ["filed"]\n' >>cluster.toml
		muster node set `+l.Nodes[1]+` groups=filed`)
	first.Sh(t, `mkdir -m 1777 /var/filer; echo '/var/filer -maproot=root -network 10.5.0.0/16' >/etc/exports
		for daemon in rpcbind mountd nfsd statd; do service $daemon onestatus || service $daemon onestart; done; rpc.lockd -g 1`)
	second.Sh(t, "/usr/libexec/muster/fetch-settings; for script in mountpoints rpcbind nfs_identity statd lockd; do service $script start; done; mount /var/filer")
	if first.Sh(t, "sysctl -n kern.hostuuid") == second.Sh(t, "sysctl -n kern.hostuuid") {
		t.Fatal("the nodes have one identity")
	}

	release := first.HoldLock(t, home)
	second.IsLocked(t, home)
	release()
	second.GetsLock(t, home)
	l.Sh(t, ": >"+home+"; chmod 666 "+home)

	second.HoldLock(t, home)
	second.HoldLock(t, filer)
	first.IsLocked(t, filer)
	l.As(lab.DemoUser).Fails(t, "qrsh -now no -l h="+l.Nodes[0]+" lockf -k -t 0 "+home+" true </dev/null", "already locked")

	// A change to the exports restarts the server.
	l.Sh(t, "systemctl restart nfs-ganesha")
	first.IsLocked(t, home)

	// A node whose /var is in RAM, or on a new disk, has no record of its locks.
	second.Sh(t, "rm /var/db/statd.status; sync")
	l.PowerCycle(t, 2)
	first.GetsLock(t, home)
	first.GetsLock(t, filer)
}
