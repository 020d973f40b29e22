package storm

import (
	"encoding/binary"
	"hash/crc32"
	"net/netip"
	"slices"
	"syscall"
	"testing"

	"muster/dhcp-tftp/nfs3"
)

var node, head = []byte{10, 5, 1, 1}, []byte{10, 5, 0, 1}

func words(values ...uint32) []byte {
	data, _ := binary.Append(nil, bigEndian, values)
	return data
}

func ipFrame(from, to []byte, protocol, fragment uint32, packet []byte) []byte {
	return slices.Concat(words(0, 0, 0), []byte{8, 0}, words(0x4500<<16|uint32(20+len(packet)), fragment, protocol<<16), from, to, packet)
}

func TestFramesAreDecodedIntoCalls(t *testing.T) {
	const toHead, toNode, syn, fin, moreFragments = 800<<16 | 2049, 2049<<16 | 800, 2, 1, 0x2000
	const udp, tcp = syscall.IPPROTO_UDP, syscall.IPPROTO_TCP
	call := func(xid uint32) []byte { return words(xid, 0, 2, nfs3.NFS, 3, nfs3.Read.Number, 0, 0, 0, 0) }
	reply := append(words(1, 1, 0, 0, 0, 0, 0, 0, 8, 1, 8), "the data"...)
	segment := func(ports, sequence, flags uint32, data []byte) []byte {
		return append(words(ports, sequence, 0, 5<<28|flags<<16, 0), data...)
	}
	datagram, record := append(words(toNode, 0), reply...), append(words(lastFragment|uint32(len(reply))), reply...)
	frames := [][]byte{
		ipFrame(node, head, udp, 0, append(words(toHead, 0), call(1)...)),
		ipFrame(node, head, udp, 0, append(words(toHead, 0), call(1)...)), // sent again
		ipFrame(head, node, udp, moreFragments, datagram[:16]),
		ipFrame(head, node, udp, 16/8, datagram[16:]),
		ipFrame(node, head, udp, 0, append(words(toHead, 0), call(2)...)), // never answered
		ipFrame(node, head, tcp, 0, segment(toHead, 0, syn, nil)),
		ipFrame(head, node, tcp, 0, segment(toNode, 0, syn, nil)),
		ipFrame(node, head, tcp, 0, segment(toHead, 1, 0, append(words(lastFragment|40), call(1)...))),
		ipFrame(head, node, tcp, 0, segment(toNode, 1, 0, record[:20])),
		ipFrame(head, node, tcp, 0, segment(toNode, 11, 0, record[10:])), // in part sent again
		ipFrame(node, head, tcp, 0, segment(toHead, 45, fin, nil)),
	}
	decode := func(frames [][]byte) (Boot, error) {
		d := newDecoder(netip.AddrFrom4([4]byte(node)))
		for _, frame := range frames {
			if err := d.frame(frame); err != nil {
				return Boot{}, err
			}
		}
		return d.finish()
	}

	boot, err := decode(frames)
	want := Answer{Size: 8, Checksum: crc32.ChecksumIEEE([]byte("the data"))}
	if err != nil || len(boot.Calls) != 2 || boot.LoaderCalls() != 1 || boot.Calls[0].Answer != want || boot.Calls[1].Answer != want || !boot.Calls[1].Closes {
		t.Errorf("%+v, %v", boot, err)
	}
	for lost, what := range map[int]string{2: "fragment", 8: "segment"} {
		if _, err := decode(slices.Delete(slices.Clone(frames), lost, lost+1)); err == nil {
			t.Errorf("a lost %s was not noticed", what)
		}
	}
}
