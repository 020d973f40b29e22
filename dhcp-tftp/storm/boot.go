// Package storm records the RPC calls of one boot on a lab's switch, and replays them from many clients.
// Only tests and benchmarks use it.
package storm

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"syscall"

	"muster/dhcp-tftp/nfs3"
)

// Boot is what one node asked of rpcbind, mountd and NFSv3, in order.
// The calls hold file handles, so they suit only the server and the image that they were recorded on.
type Boot struct {
	Calls []Call
	Bytes int // of every frame to the node
}

// Socket is one of a node's. Its calls all go to one server.
type Socket struct {
	Protocol uint32 // IPPROTO_UDP or IPPROTO_TCP
	Port     uint16
	Server   netip.Addr
}

// Call is one call, and what its reply must be.
type Call struct {
	Socket
	nfs3.Procedure
	Message []byte
	Answer  Answer
	Closes  bool // the node closed the socket afterwards
}

// Answer is the part of a reply that is the same each time: not the times of files, nor ports.
type Answer struct{ Status, Size, Checksum uint32 }

func answerIn(reply []byte, procedure nfs3.Procedure) (answer Answer, _ error) {
	results, err := nfs3.Results(reply)
	if err != nil || procedure.Program == nfs3.Portmap {
		return answer, err
	}
	var content []byte
	switch answer.Status = results.Word(); {
	case answer.Status != 0:
	case procedure == nfs3.Read:
		content, _ = results.ReadData()
	case procedure == nfs3.Mount || procedure == nfs3.Lookup:
		content = results.Opaque()
	}
	answer.Size, answer.Checksum = uint32(len(content)), crc32.ChecksumIEEE(content)
	return answer, nil
}

// LoaderCalls counts the calls before the kernel's first, which is the first by TCP.
func (b Boot) LoaderCalls() int {
	if first := slices.IndexFunc(b.Calls, func(call Call) bool { return call.Protocol == syscall.IPPROTO_TCP }); first >= 0 {
		return first
	}
	return len(b.Calls)
}

// decoder makes a Boot of Ethernet frames. They must be complete and in order, as on a lab's switch.
type decoder struct {
	node       netip.Addr
	boot       Boot
	fragments  map[[6]byte][]byte // by IP's id and the sender
	streams    map[direction]*stream
	indexes    map[callID]int
	unanswered map[callID]bool
	lastCalls  map[Socket]int
}

type direction struct {
	Socket
	toNode bool
}

type callID struct {
	Socket
	xid uint32
}

type stream struct {
	next uint32 // sequence number
	data []byte
}

func newDecoder(node netip.Addr) *decoder {
	return &decoder{
		node: node, fragments: map[[6]byte][]byte{}, streams: map[direction]*stream{},
		indexes: map[callID]int{}, unanswered: map[callID]bool{}, lastCalls: map[Socket]int{},
	}
}

var bigEndian = binary.BigEndian

func (d *decoder) frame(frame []byte) error {
	const ethernetSize, ipv4, moreFragments, offsetBits = 14, 0x0800, 0x2000, 0x1fff
	if len(frame) < ethernetSize+20 || bigEndian.Uint16(frame[12:]) != ipv4 {
		return nil
	}
	ip := frame[ethernetSize:]
	from, to := netip.AddrFrom4([4]byte(ip[12:])), netip.AddrFrom4([4]byte(ip[16:]))
	way := direction{Socket{Protocol: uint32(ip[9]), Server: to}, to == d.node}
	if way.toNode {
		way.Server = from
		d.boot.Bytes += len(frame)
	} else if from != d.node {
		return nil
	}
	packet := ip[4*(ip[0]&15) : bigEndian.Uint16(ip[2:])]
	if flags := bigEndian.Uint16(ip[6:]); flags&(moreFragments|offsetBits) != 0 {
		id := [6]byte(slices.Concat(ip[4:6], ip[12:16]))
		if len(d.fragments[id]) != 8*int(flags&offsetBits) {
			return errors.New("the recording lacks a fragment")
		}
		if d.fragments[id] = append(d.fragments[id], packet...); flags&moreFragments != 0 {
			return nil
		}
		packet = d.fragments[id]
		delete(d.fragments, id)
	}
	if way.Protocol != syscall.IPPROTO_UDP && way.Protocol != syscall.IPPROTO_TCP {
		return nil
	}
	if way.Port = bigEndian.Uint16(packet); way.toNode {
		way.Port = bigEndian.Uint16(packet[2:])
	}
	if way.Protocol == syscall.IPPROTO_UDP {
		return d.message(way, packet[8:])
	}
	return d.segment(way, packet)
}

func (d *decoder) segment(way direction, segment []byte) error {
	const fin, syn, reset = 1, 2, 4
	sequence, flags, data := bigEndian.Uint32(segment[4:]), segment[13], segment[4*(segment[12]>>4):]
	if flags&syn != 0 {
		d.streams[way] = &stream{next: sequence + 1}
		return nil
	}
	if last, called := d.lastCalls[way.Socket]; called && flags&(fin|reset) != 0 {
		d.boot.Calls[last].Closes = true
	}
	s := d.streams[way]
	if s == nil || len(data) == 0 {
		return nil
	}
	repeated := int(int32(s.next - sequence))
	if repeated < 0 {
		return errors.New("the recording lacks a TCP segment")
	}
	data = data[min(repeated, len(data)):]
	s.data, s.next = append(s.data, data...), s.next+uint32(len(data))
	for len(s.data) >= 4 {
		mark := bigEndian.Uint32(s.data)
		if mark&lastFragment == 0 {
			delete(d.streams, way) // not RPC, whose peers here send each record in one piece
			break
		}
		end := 4 + int(mark&^lastFragment)
		if end > len(s.data) {
			break
		}
		if err := d.message(way, s.data[4:end]); err != nil {
			return err
		}
		s.data = s.data[end:]
	}
	return nil
}

// lastFragment is set in the length that comes before a message over TCP.
const lastFragment = 1 << 31

func (d *decoder) message(way direction, message []byte) (err error) {
	header := nfs3.Reader{Rest: message}
	id, isCall := callID{way.Socket, header.Word()}, header.Word() == 0
	if way.toNode {
		if call := d.indexes[id]; !isCall && d.unanswered[id] {
			delete(d.unanswered, id)
			d.boot.Calls[call].Answer, err = answerIn(message, d.boot.Calls[call].Procedure)
		}
		return err
	}
	rpcVersion, program, version, number := header.Word(), header.Word(), header.Word(), header.Word()
	// NFSv4, by which a node mounts a FreeBSD head's homes, has a session that no other client can use.
	isReplayable := program == nfs3.Portmap || program == nfs3.Mountd || program == nfs3.NFS && version == 3
	if _, repeat := d.indexes[id]; repeat || !isCall || rpcVersion != 2 || !isReplayable {
		return nil
	}
	d.indexes[id], d.lastCalls[way.Socket], d.unanswered[id] = len(d.boot.Calls), len(d.boot.Calls), true
	d.boot.Calls = append(d.boot.Calls, Call{Socket: way.Socket, Procedure: nfs3.Procedure{Program: program, Number: number}, Message: slices.Clone(message)})
	return nil
}

// finish leaves out the calls whose replies came after the recording had ended.
func (d *decoder) finish() (Boot, error) {
	for socket, last := range d.lastCalls {
		if socket.Protocol == syscall.IPPROTO_UDP {
			d.boot.Calls[last].Closes = true
		}
	}
	for id := range d.unanswered {
		d.boot.Calls[d.indexes[id]].Message = nil
	}
	d.boot.Calls = slices.DeleteFunc(d.boot.Calls, func(call Call) bool { return call.Message == nil })
	if len(d.boot.Calls) == 0 {
		return d.boot, fmt.Errorf("%s made no call that was answered", d.node)
	}
	return d.boot, nil
}
