package nfs3

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Client calls one server over UDP, as root.
type Client struct {
	socket             *net.UDPConn
	server             netip.Addr
	mountPort, nfsPort uint16
}

// Dial finds the server's programs. It needs root, since servers take calls only from reserved ports.
func Dial(from, server netip.Addr) (_ *Client, err error) {
	c := &Client{server: server}
	for port := uint16(1023); c.socket == nil; port-- {
		c.socket, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(from, port)))
		if err != nil && (!errors.Is(err, syscall.EADDRINUSE) || port == 600) {
			return nil, err
		}
	}
	if c.mountPort, err = c.Port(Mountd, syscall.IPPROTO_UDP); err == nil {
		c.nfsPort, err = c.Port(NFS, syscall.IPPROTO_UDP)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// Close frees the port.
func (c *Client) Close() error { return c.socket.Close() }

// Port asks rpcbind where version 3 of a program listens.
func (c *Client) Port(program, protocol uint32) (uint16, error) {
	results, err := c.call(PortmapPort, GetPort, words(program, 3, protocol, 0))
	port := uint16(results.Word())
	if err == nil && port == 0 {
		err = fmt.Errorf("rpcbind does not know version 3 of program %d", program)
	}
	return port, err
}

// Mount gives the handle of an exported directory.
func (c *Client) Mount(dir string) ([]byte, error) {
	results, err := succeeded(c.call(c.mountPort, Mount, opaque([]byte(dir))))
	return results.Opaque(), err
}

// Lookup gives the handle of a path under a directory. It follows no link.
func (c *Client) Lookup(handle []byte, path string) ([]byte, error) {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		results, err := succeeded(c.call(c.nfsPort, Lookup, append(opaque(handle), opaque([]byte(name))...)))
		if err != nil {
			return nil, err
		}
		handle = results.Opaque()
	}
	return handle, nil
}

// ReadFile reads in replies that fit one frame.
func (c *Client) ReadFile(dir []byte, path string) (content []byte, _ error) {
	handle, err := c.Lookup(dir, path)
	for atEnd := false; err == nil && !atEnd; {
		var results Reader
		var data []byte
		results, err = succeeded(c.call(c.nfsPort, Read, append(opaque(handle), words(0, uint32(len(content)), 1024)...)))
		data, atEnd = results.ReadData()
		content, atEnd = append(content, data...), atEnd || len(data) == 0
	}
	return content, err
}

// succeeded takes the status, whose numbers are the same for mountd and NFS.
func succeeded(results Reader, err error) (Reader, error) {
	if status := results.Word(); err == nil && status != 0 {
		known := map[uint32]error{1: fs.ErrPermission, 2: fs.ErrNotExist, 13: fs.ErrPermission}
		err = cmp.Or(known[status], fmt.Errorf("NFS error %d", status))
	}
	return results, err
}

func (c *Client) call(port uint16, procedure Procedure, arguments []byte) (Reader, error) {
	const authUnix = 1
	version := uint32(3)
	if procedure.Program == Portmap {
		version = 2
	}
	root := opaque(words(0, 0, 0, 0, 0)) // no time, no host's name, uid and gid 0, no more groups
	call := slices.Concat(words(rand.Uint32(), 0, 2, procedure.Program, version, procedure.Number, authUnix), root, words(0, 0), arguments)
	waits := []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}
	reply, _, err := Exchange(c.socket, netip.AddrPortFrom(c.server, port), call, make([]byte, 2048), waits)
	if err != nil {
		return Reader{}, err
	}
	return Results(reply)
}

// Exchange sends a call until its reply comes, and waits each of the times in turn. It also says how often it sent it again.
func Exchange(socket *net.UDPConn, server netip.AddrPort, call, buffer []byte, waits []time.Duration) (reply []byte, repeats int, err error) {
	for repeats, wait := range waits {
		if _, err := socket.WriteToUDPAddrPort(call, server); err != nil {
			return nil, repeats, err
		}
		for err = socket.SetReadDeadline(time.Now().Add(wait)); err == nil; {
			var size int
			var from netip.AddrPort
			if size, from, err = socket.ReadFromUDPAddrPort(buffer); err == nil && from == server && bytes.HasPrefix(buffer[:size], call[:4]) {
				return buffer[:size], repeats, nil
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, repeats, err
		}
	}
	return nil, len(waits) - 1, fmt.Errorf("no answer from %s over UDP", server)
}
