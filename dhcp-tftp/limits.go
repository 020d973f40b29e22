package dhcptftp

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"muster/internal/command"
	"muster/internal/service"
)

// Both files of kernel limits are read before the admin's own settings, which therefore win.

// linuxLimits is for systemd-sysctl.
var linuxLimits = service.File{Path: "/etc/sysctl.d/20-muster.conf", OnChange: service.Restart, Data: []byte(service.Banner + `
# By default the head can know the MACs of only 1,024 machines, BMCs included.
net.ipv4.neigh.default.gc_thresh1 = 32768
net.ipv4.neigh.default.gc_thresh2 = 49152
net.ipv4.neigh.default.gc_thresh3 = 65536
# dnsmasq, rpcbind and nfs-ganesha keep the default, which holds about 200 requests. A loader repeats a lost one after 2 s.
net.core.rmem_default = 4194304
`)}

// ganeshaUnitLimits applies that file, with the admin's, before the next boot would.
const ganeshaUnitLimits = "ExecStartPre=-/lib/systemd/systemd-sysctl --prefix=net.ipv4.neigh.default --prefix=net.core.rmem_default\n"

// transferLimit is how many loaders dnsmasq sends at once. It lowers that to what its limit of open files allows.
const transferLimit = 2000

var dnsmasqUnitLimits = fmt.Sprintf("LimitNOFILE=%d\n", 2*transferLimit)

var freeBSDLimits = []struct {
	name  string
	least int
}{
	{"net.inet.udp.recvspace", 1 << 20}, // of dnsmasq, rpcbind and mountd; nfsd enlarges its own
	{"kern.ipc.soacceptqueue", 4096},    // connections that nfsd and mountd have not yet accepted
}

func freeBSDLimitsFile() service.File {
	file := service.File{Path: "/etc/sysctl.conf", Share: service.FirstBlock, OnChange: service.Restart}
	for _, limit := range freeBSDLimits {
		file.Data = fmt.Appendf(file.Data, "%s=%d\n", limit.name, limit.least)
	}
	return file
}

// raiseFreeBSDLimits lowers none. A daemon's sockets have the new ones from its next start.
func raiseFreeBSDLimits(ctx context.Context) error {
	for _, limit := range freeBSDLimits {
		text, err := command.Run(ctx, "sysctl", "-n", limit.name)
		if value, _ := strconv.Atoi(strings.TrimSpace(text)); err == nil && value < limit.least {
			_, err = command.Run(ctx, "sysctl", fmt.Sprintf("%s=%d", limit.name, limit.least))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
