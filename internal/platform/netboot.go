package platform

// Netboot is the daemons that nodes boot from.
type Netboot struct {
	Dnsmasq Daemon
	NFS     Daemon
	// NFSD, if it has a name, serves the files, and NFS only the list of exports.
	NFSD Daemon
	// NFSHelpers start before NFS.
	NFSHelpers []string
	// NFSv4 is false for nfs-ganesha 4.3, which refuses FreeBSD 15's request for the attribute clone_blksize, and so every mount.
	NFSv4 bool
	// ExportsSyntax is "mountd" or "ganesha".
	ExportsSyntax string
}

var freeBSDNetboot = Netboot{
	Dnsmasq:       Daemon{"dnsmasq", "/usr/local/etc/dnsmasq.conf"},
	NFS:           Daemon{"mountd", "/etc/exports"},
	NFSD:          Daemon{"nfsd", "/etc/rc.conf.d/nfsd"},
	NFSHelpers:    []string{"rpcbind"},
	NFSv4:         true,
	ExportsSyntax: "mountd",
}

var debianNetboot = Netboot{
	Dnsmasq:       Daemon{"dnsmasq", "/etc/dnsmasq.d/muster.conf"},
	NFS:           Daemon{"nfs-ganesha", "/etc/ganesha/ganesha.conf"},
	NFSHelpers:    []string{"rpcbind", "nfs-ganesha-lock"},
	ExportsSyntax: "ganesha",
}
