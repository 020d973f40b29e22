// Package secrets keeps the keys and passwords that muster makes for a site, apart from the site's files.
package secrets

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"muster/internal/state"
	"muster/racks"
)

// Store is the file of secrets, a line each: a name, a space and the value.
// A secret is made when it is first asked for, and kept from Save on.
type Store struct {
	path    string
	values  map[string]string
	used    map[string]bool // asked for since Open
	text    []byte
	unsaved bool
}

// The names of the secrets in the store. A node's name follows HostPrefix.
const (
	AdminName      = "admin"
	MungeName      = "munge"
	HostPrefix     = "host/"
	PasswordPrefix = "password/"
)

// Key is an ed25519 key pair, each half in OpenSSH's format and base64.
type Key struct{ Public, Private string }

// Open reads the site's secrets, of which there may be none yet.
func Open(site *racks.Site) (*Store, error) {
	store := &Store{path: site.State.SecretStore(), values: make(map[string]string, len(site.Nodes)), used: map[string]bool{}}
	var err error
	if store.text, err = os.ReadFile(store.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	number := 0
	for line := range strings.Lines(string(store.text)) {
		number++
		name, value, found := strings.Cut(line, " ")
		if !found || !strings.HasSuffix(value, "\n") {
			return nil, state.Damaged(store.path, fmt.Errorf("line %d is cut short", number), "")
		}
		store.values[name] = strings.TrimSuffix(value, "\n")
	}
	return store, nil
}

// Save writes the store if it has changed. The caller holds the lock on the state directory.
func (s *Store) Save() error {
	if !s.unsaved {
		return nil
	}
	dir := filepath.Dir(s.path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	return state.ReplaceFile(s.path, s.text, 0o600)
}

// Lookup gives a secret as it is stored, and makes none.
func (s *Store) Lookup(name string) (value string, found bool) {
	value, found = s.values[name]
	return value, found
}

func (s *Store) value(name string, create func() string) string {
	s.used[name] = true
	value, found := s.values[name]
	if !found {
		value = create()
		s.values[name], s.unsaved = value, true
		s.text = fmt.Appendf(s.text, "%s %s\n", name, value)
	}
	return value
}

// Password gives the password that two daemons share under a one-word name.
func (s *Store) Password(name string) string { return s.value(PasswordPrefix+name, rand.Text) }

// HostKey gives a node's host key. It follows the name, so it outlives a board.
func (s *Store) HostKey(node string) Key { return s.key(HostPrefix + node) }

// AdminKey gives the key with which the head's root logs in to nodes.
func (s *Store) AdminKey() Key { return s.key(AdminName) }

func (s *Store) key(name string) Key {
	public, private, _ := strings.Cut(s.value(name, newKey), " ")
	return Key{public, private}
}

// newKey drops errors that only a broken random source or another key type could cause.
func newKey() string {
	public, private, _ := ed25519.GenerateKey(nil)
	wire, _ := ssh.NewPublicKey(public)
	block, _ := ssh.MarshalPrivateKey(private, "")
	return base64.StdEncoding.EncodeToString(wire.Marshal()) + " " + base64.StdEncoding.EncodeToString(block.Bytes)
}

// PEM gives the private half as a key file.
func (k Key) PEM() []byte {
	data, _ := base64.StdEncoding.DecodeString(k.Private)
	return pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: data})
}

// Fingerprint gives the public half as ssh shows it.
func (k Key) Fingerprint() string {
	data, _ := base64.StdEncoding.DecodeString(k.Public)
	sum := sha256.Sum256(data)
	return "SHA256:" + base64.RawStdEncoding.EncodeToString(sum[:])
}
