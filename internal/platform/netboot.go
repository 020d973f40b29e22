package platform

// Netboot is the daemons that nodes boot from.
type Netboot struct {
	Dnsmasq Daemon
	NFS     Daemon
	// NFSHelpers start before the NFS server; ExportsSyntax is "mountd" or "ganesha".
	NFSHelpers    []string
	ExportsSyntax string
}

var freeBSDNetboot = Netboot{
	Dnsmasq:       Daemon{"dnsmasq", "/usr/local/etc/dnsmasq.conf"},
	NFS:           Daemon{"mountd", "/etc/exports"},
	NFSHelpers:    []string{"rpcbind", "nfsd"},
	ExportsSyntax: "mountd",
}

var debianNetboot = Netboot{
	Dnsmasq:       Daemon{"dnsmasq", "/etc/dnsmasq.d/muster.conf"},
	NFS:           Daemon{"nfs-ganesha", "/etc/ganesha/ganesha.conf"},
	NFSHelpers:    []string{"rpcbind"},
	ExportsSyntax: "ganesha",
}
