package dhcptftp_test

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"muster/dhcp-tftp/nfs3"
	"muster/dhcp-tftp/storm"
	"muster/lab/labtest"
)

// replay boots the nodes of a set from importStorm at once, and gives their errors.
func replay(t *testing.T, l *labtest.Lab, wire *wire, boot storm.Boot, loader []byte, set string) (err error) {
	t.Helper()
	const racks = " local 10.5.16.0/20 dev switch"
	l.Outer().Sh(t, "ip route add"+racks)
	defer l.Outer().Sh(t, "ip route delete"+racks)
	var nodes []storm.Node
	for _, line := range strings.Split(l.Sh(t, "muster nodes --csv "+set), "\n")[1:] {
		cells := strings.Split(line, ",")
		mac, _ := net.ParseMAC(cells[1])
		nodes = append(nodes, storm.Node{MAC: mac, Address: netip.MustParseAddr(cells[2])})
	}
	ctx, cancel := context.WithTimeout(t.Context(), bootLimit)
	defer cancel()
	outcomes, err := wire.Replay(ctx, boot, loader, nodes)
	for _, outcome := range outcomes {
		err = errors.Join(err, outcome.Err)
	}
	t.Logf("%d nodes, of %d calls each: %+v", len(nodes), len(boot.Calls), storm.Total(outcomes))
	return err
}

func loaderOf(t *testing.T, l *labtest.Lab, image string) []byte {
	loader, err := l.OnHead(t.Context(), "root", "cat", l.HeadPlatform().StateDir+"/images/"+image+"/root/boot/loader.efi").Output()
	if err != nil {
		t.Fatal(err)
	}
	return loader
}

// holdConnections makes a call that does nothing on each, and keeps them all open.
func holdConnections(t *testing.T, l *labtest.Lab, count int) {
	const recordOf40Bytes, replySize = 1<<31 | 40, 28
	call, _ := binary.Append(nil, binary.BigEndian, []uint32{recordOf40Bytes, 1, 0, 2, nfs3.NFS, 3, 0, 0, 0, 0, 0})
	for i := range count {
		connection, err := l.Dial("10.5.0.1:2049")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = connection.Close() })
		errDeadline := connection.SetDeadline(time.Now().Add(labtest.WaitLimit))
		_, errWrite := connection.Write(call)
		_, errRead := io.ReadFull(connection, make([]byte, replySize))
		if err := errors.Join(errDeadline, errWrite, errRead); err != nil {
			t.Fatalf("connection %d: %v", i+1, err)
		}
	}
}

// replayALoader records a client that reads a file as the loader does. TestLongSecondServer records a real boot.
func replayALoader(t *testing.T, l *labtest.Lab, wire *wire) {
	const root = "/var/lib/muster/images/a/root"
	l.Sh(t, "head -c 100000 /dev/urandom >"+root+"/recorded")
	from := netip.MustParseAddr("10.5.200.1")
	boot, err := wire.Record(from, func() error {
		return wire.Within(func() error {
			client, err := nfs3.Dial(from, netip.MustParseAddr("10.5.0.1"))
			if err != nil {
				return err
			}
			handle, errMount := client.Mount(root)
			_, errRead := client.ReadFile(handle, "recorded")
			return errors.Join(errMount, errRead, client.Close())
		})
	})
	if err != nil || boot.Bytes < 100000 || len(boot.Calls) != 2+1+1+98 {
		t.Fatalf("%d bytes in %d calls: %v", boot.Bytes, len(boot.Calls), err)
	}
	loader := loaderOf(t, l, "a")
	if err := replay(t, l, wire, boot, loader, "'r20n[01-20]'"); err != nil {
		t.Error(err)
	}
	l.Sh(t, "echo a change in the middle | dd of="+root+"/recorded bs=1000 seek=50 conv=notrunc")
	if err := replay(t, l, wire, boot, loader, "r20n01"); err == nil || !strings.Contains(err.Error(), "and the recorded one") {
		t.Errorf("with another file's content: %v", err)
	}
}
