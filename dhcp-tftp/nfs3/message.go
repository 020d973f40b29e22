// Package nfs3 has as much of ONC RPC and NFSv3 (RFC 5531 and 1813) as it takes to read a file as FreeBSD's loader does.
package nfs3

import (
	"encoding/binary"
	"errors"
)

// Procedure is a program's number and one of its procedures.
type Procedure struct{ Program, Number uint32 }

// The programs that a boot calls.
const (
	Portmap = 100000
	NFS     = 100003
	Mountd  = 100005
)

// The procedures that the loader calls most.
var (
	GetPort = Procedure{Portmap, 3}
	Mount   = Procedure{Mountd, 1}
	Lookup  = Procedure{NFS, 3}
	Read    = Procedure{NFS, 6}
)

// PortmapPort is the one port that a client knows beforehand.
const PortmapPort = 111

// Reader takes XDR values from a message. Past the end it gives zeros, and sets Short.
type Reader struct {
	Rest  []byte
	Short bool
}

func (r *Reader) take(size int) (data []byte) {
	if size < 0 || size > len(r.Rest) {
		r.Rest, r.Short = nil, true
		return nil
	}
	data, r.Rest = r.Rest[:size], r.Rest[size:]
	return data
}

// Word takes an unsigned integer.
func (r *Reader) Word() uint32 {
	if data := r.take(4); data != nil {
		return binary.BigEndian.Uint32(data)
	}
	return 0
}

// Opaque takes a string or a file handle.
func (r *Reader) Opaque() []byte {
	data := r.take(int(r.Word()))
	r.take(-len(data) & 3)
	return data
}

// ReadData takes what follows the status in a reply to Read.
func (r *Reader) ReadData() (data []byte, atEnd bool) {
	const attributesSize = 84
	if r.Word() != 0 {
		r.take(attributesSize)
	}
	r.Word() // the count, which the data has too
	atEnd = r.Word() != 0
	return r.Opaque(), atEnd
}

// Results gives what follows the header of a reply.
func Results(reply []byte) (Reader, error) {
	r := Reader{Rest: reply}
	r.take(8) // its id, and that it is a reply
	if r.Word() != 0 {
		return r, errors.New("the server refused the caller")
	}
	r.Word()
	r.Opaque() // the verifier
	if r.Word() != 0 || r.Short {
		return r, errors.New("the server did not take the call")
	}
	return r, nil
}

func words(values ...uint32) (message []byte) {
	for _, value := range values {
		message = binary.BigEndian.AppendUint32(message, value)
	}
	return message
}

func opaque(data []byte) []byte {
	return append(append(words(uint32(len(data))), data...), make([]byte, -len(data)&3)...)
}
