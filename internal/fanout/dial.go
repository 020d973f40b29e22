package fanout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	defaultPort = 22
	// maxDrops is how often a node may hang up before login, as sshd does past MaxStartups.
	maxDrops   = 4
	retryPause = 100 * time.Millisecond
)

var (
	// The library would choose P-384 before Curve25519, at several times the CPU on both ends.
	keyExchanges = []string{
		ssh.KeyExchangeMLKEM768X25519, ssh.KeyExchangeCurve25519, ssh.KeyExchangeECDHP256,
		ssh.KeyExchangeECDHP384, ssh.KeyExchangeECDHP521, ssh.KeyExchangeDH14SHA256,
	}
	hostKeyAlgorithms = []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	hostCertAlgorithms = []string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01,
		ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	}
)

// A dialer logs in to nodes. It reads keys and known hosts once for all of them.
type dialer struct {
	Options
	keys  []ssh.Signer
	known *knownHosts
	close func()
}

func newDialer(options Options) (*dialer, error) {
	options.User = cmp.Or(options.User, "root")
	options.Port = cmp.Or(options.Port, defaultPort)
	options.ConnectTimeout = cmp.Or(options.ConnectTimeout, DefaultConnectTimeout)
	known, err := loadKnownHosts(options.KnownHostsFiles)
	if err != nil {
		return nil, err
	}
	keys, release, err := loadKeys(options.KeyFiles, options.NoAgent)
	return &dialer{Options: options, keys: keys, known: known, close: release}, err
}

// A connection is a login on one node.
type connection struct {
	ssh.Conn
	socket    *pacedSocket
	gate      gate
	dialled   time.Time
	loginTime atomic.Int64 // from dialled until the command could start
}

// dial tries again where that may help, which is safe since no command has been sent.
func (d *dialer) dial(ctx context.Context, target Target) (*connection, error) {
	ctx, cancel := context.WithTimeout(ctx, d.ConnectTimeout)
	defer cancel()
	names := hostNames(target, d.Port)
	address := net.JoinHostPort(cmp.Or(target.Address, target.Name), strconv.Itoa(d.Port))
	algorithms := hostKeyAlgorithms
	if len(d.known.authorities) > 0 {
		algorithms = slices.Concat(hostCertAlgorithms, algorithms)
	}
	for drops := 0; ; {
		conn, err := d.login(ctx, address, names, algorithms)
		if errors.Is(err, ErrHostKeyChanged) {
			// The node may also have a key of the type that we know it by.
			if known := algorithmsFor(d.known.keyTypes(names)); len(known) > 0 && known[0] != algorithms[0] {
				if conn, err := d.login(ctx, address, names, known); err == nil {
					return conn, nil
				}
			}
		}
		switch {
		case err == nil:
			return conn, nil
		case drops == 0 && isSilence(err):
			return nil, silentError{d.plainCause(err)}
		case ctx.Err() != nil:
			return nil, d.plainCause(context.DeadlineExceeded)
		case errors.Is(err, syscall.EMFILE):
		case isDropped(err) && drops < maxDrops:
			drops++
		default:
			return nil, d.plainCause(err)
		}
		select {
		case <-time.After(retryPause + rand.N(retryPause<<drops)):
		case <-ctx.Done():
			return nil, d.plainCause(err)
		}
	}
}

func (d *dialer) login(ctx context.Context, address string, names, algorithms []string) (*connection, error) {
	dialled := time.Now()
	tcp, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	socket := newPacedSocket(tcp)
	keep := context.AfterFunc(ctx, func() { _ = tcp.Close() })
	conn, channels, requests, err := ssh.NewClientConn(socket, address, &ssh.ClientConfig{
		Config:            ssh.Config{KeyExchanges: keyExchanges},
		User:              d.User,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(d.keys...)},
		AuthCallback:      stopWhenKeysAreRefused,
		HostKeyAlgorithms: algorithms,
		HostKeyCallback:   func(_ string, _ net.Addr, key ssh.PublicKey) error { return d.known.verify(names, key) },
	})
	if !keep() {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, err
	}
	go ssh.DiscardRequests(requests)
	go func() {
		for channel := range channels {
			_ = channel.Reject(ssh.Prohibited, "")
		}
	}()
	return &connection{Conn: conn, socket: socket, dialled: dialled}, nil
}

// ErrKeysRefused matches the cause of an Unreachable node that let no key in.
var ErrKeysRefused = errors.New("it accepts none of our keys")

// stopWhenKeysAreRefused gives a type to a failure for which the library has only a text.
func stopWhenKeysAreRefused(auth *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	if slices.Contains(auth.TriedMethods, "publickey") || !slices.Contains(auth.AllowedMethods, "publickey") {
		return nil, ErrKeysRefused
	}
	return nil, nil
}

func algorithmsFor(keyTypes []string) []string {
	return slices.DeleteFunc(slices.Clone(hostKeyAlgorithms), func(algorithm string) bool {
		if algorithm == ssh.KeyAlgoRSASHA512 || algorithm == ssh.KeyAlgoRSASHA256 {
			algorithm = ssh.KeyAlgoRSA
		}
		return !slices.Contains(keyTypes, algorithm)
	})
}

func isDropped(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// plainCause strips an error of the library's wrapping and of the node's address.
func (d *dialer) plainCause(err error) error {
	if isDropped(err) {
		return errors.New("it closed the connection before login")
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New("looking up its name: " + lookup.Err)
	}
	if isTimeout(err) {
		return fmt.Errorf("no answer in %v", d.ConnectTimeout)
	}
	if errors.Is(err, ErrKeysRefused) {
		return fmt.Errorf("%w for %s", ErrKeysRefused, d.User)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
