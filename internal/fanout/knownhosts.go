package fanout

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// Why a node's host key was refused.
var (
	ErrHostUnknown    = errors.New("its host key is not in known_hosts")
	ErrHostKeyChanged = errors.New("its host key differs from the one in known_hosts")
	ErrHostKeyRevoked = errors.New("its host key is revoked")
)

// knownHosts is an index of OpenSSH known_hosts files. x/crypto's reader tries
// every line for every connection, which at 10,000 nodes costs more than the handshake.
// Keys stay in base64, as the files have them.
type knownHosts struct {
	byName      map[string][]*hostLine // lines of plain names
	byKey       map[string][]*hostLine // lines that are hashed or have patterns
	authorities map[string][]*hostLine
	revoked     map[string]bool
}

type hostLine struct{ hosts, keyType, key string }

func loadKnownHosts(files []string) (*knownHosts, error) {
	k := &knownHosts{
		byName:      map[string][]*hostLine{},
		byKey:       map[string][]*hostLine{},
		authorities: map[string][]*hostLine{},
		revoked:     map[string]bool{},
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("known hosts: %w", err)
		}
		for line := range strings.Lines(string(data)) {
			k.add(strings.Fields(line))
		}
	}
	return k, nil
}

// add skips what it cannot read, as OpenSSH does.
func (k *knownHosts) add(fields []string) {
	marker := ""
	if len(fields) > 0 && fields[0][0] == '@' {
		marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return
	}
	line := &hostLine{hosts: fields[0], keyType: fields[1], key: fields[2]}
	switch {
	case marker == "@revoked":
		k.revoked[line.key] = true
	case marker == "@cert-authority":
		k.authorities[line.key] = append(k.authorities[line.key], line)
	case marker != "":
	case strings.ContainsAny(line.hosts, "|*?!"):
		k.byKey[line.key] = append(k.byKey[line.key], line)
	default:
		for name := range strings.SplitSeq(strings.ToLower(line.hosts), ",") {
			k.byName[name] = append(k.byName[name], line)
		}
	}
}

// hostNames lists what a target may be filed under. Like ssh, it accepts a
// host's plain entry on any port.
func hostNames(target Target, port int) []string {
	names := []string{strings.ToLower(target.Name)}
	if target.Address != "" {
		names = append(names, strings.ToLower(target.Address))
	}
	if port != defaultPort {
		for _, name := range names {
			names = append(names, fmt.Sprintf("[%s]:%d", name, port))
		}
	}
	return names
}

// verify returns nil if key belongs to the host that has these names.
func (k *knownHosts) verify(names []string, key ssh.PublicKey) error {
	if cert, ok := key.(*ssh.Certificate); ok {
		if k.revoked[encodeKey(cert.SignatureKey)] || k.revoked[encodeKey(cert.Key)] {
			return ErrHostKeyRevoked
		}
		if k.certifies(names, cert) {
			return nil
		}
		key = cert.Key
	}
	encoded := encodeKey(key)
	if k.revoked[encoded] {
		return ErrHostKeyRevoked
	}
	for _, name := range names {
		if slices.ContainsFunc(k.byName[name], func(line *hostLine) bool { return line.key == encoded }) {
			return nil
		}
	}
	if anyMatches(k.byKey[encoded], names) {
		return nil
	}
	if len(k.keyTypes(names)) > 0 {
		return ErrHostKeyChanged
	}
	return ErrHostUnknown
}

func (k *knownHosts) certifies(names []string, cert *ssh.Certificate) bool {
	return cert.CertType == ssh.HostCert &&
		anyMatches(k.authorities[encodeKey(cert.SignatureKey)], names) &&
		slices.ContainsFunc(names, func(name string) bool { return new(ssh.CertChecker).CheckCert(name, cert) == nil })
}

// keyTypes lists the types of a host's known keys. It tries every hashed line,
// so it is only for hosts that were refused.
func (k *knownHosts) keyTypes(names []string) []string {
	var types []string
	for _, name := range names {
		for _, line := range k.byName[name] {
			types = append(types, line.keyType)
		}
	}
	for _, lines := range k.byKey {
		if anyMatches(lines, names) {
			types = append(types, lines[0].keyType)
		}
	}
	return types
}

func anyMatches(lines []*hostLine, names []string) bool {
	return slices.ContainsFunc(lines, func(line *hostLine) bool { return line.matches(names) })
}

// plainBrackets keeps path.Match from reading [host]:port as a character class.
var plainBrackets = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `\`, `\\`)

func (l *hostLine) matches(names []string) bool {
	if hashed, ok := strings.CutPrefix(l.hosts, "|1|"); ok {
		encodedSalt, want, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encodedSalt)
		return err == nil && slices.ContainsFunc(names, func(name string) bool {
			hash := hmac.New(sha1.New, salt)
			hash.Write([]byte(name))
			return base64.StdEncoding.EncodeToString(hash.Sum(nil)) == want
		})
	}
	found := false
	for pattern := range strings.SplitSeq(plainBrackets.Replace(strings.ToLower(l.hosts)), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		for _, name := range names {
			if matched, _ := path.Match(pattern, name); matched {
				if negated {
					return false
				}
				found = true
			}
		}
	}
	return found
}

func encodeKey(key ssh.PublicKey) string {
	return base64.StdEncoding.EncodeToString(key.Marshal())
}
