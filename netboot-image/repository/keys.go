package repository

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// NoKeys, in place of a path, takes a catalogue without checking its signature.
const NoKeys = "none"

// freeBSDKeys are where FreeBSD keeps the fingerprints of its own keys, and those of release 15.1, for other hosts.
var freeBSDKeys = map[Kind]struct {
	dir     string
	trusted []string
}{
	Base: {"/usr/share/keys/pkgbase-15", []string{
		"1d7b45d20fa8d6ed26f9b4a13ac81a6b5df860b9fe644d07b87e92298ba72595", // awskms-15
		"56a77bdcb6c3cf7984729c6138bd5617c24aa0d466b3b604c96205b2c5629f3c", // backup-signing-15
	}},
	Ports: {"/usr/share/keys/pkg", []string{
		"b0170035af3acc5f3f3ae1859dc717101b4e6c1d0a794ad554928ca0cbb2f438", // pkg.freebsd.org.2013102301
	}},
}

// keys are the signers that the admin trusts: one public key, or lists of fingerprints.
type keys struct {
	source           string // for messages
	setting          string // likewise
	public           []byte
	trusted, revoked []string
}

func loadKeys(path string, kind Kind) (*keys, error) {
	k := &keys{source: path, setting: map[Kind]string{Base: "--keys", Ports: "NANO_PACKAGE_KEYS"}[kind]}
	switch path {
	case NoKeys:
		return k, nil
	case "":
		k.source = freeBSDKeys[kind].dir
		if _, err := os.Stat(k.source); errors.Is(err, fs.ErrNotExist) {
			k.source, k.trusted = "muster's list of FreeBSD's keys", freeBSDKeys[kind].trusted
			return k, nil
		}
	}
	info, err := os.Stat(k.source)
	if err == nil && info.IsDir() {
		err = k.readFingerprints()
	} else if err == nil {
		err = k.readPublicKey()
	}
	if err != nil {
		return nil, fmt.Errorf("the trusted keys: %w", err)
	}
	return k, nil
}

func (k *keys) readPublicKey() (err error) {
	if k.public, err = readKeyFile(k.source); err != nil {
		return err
	}
	if _, err := parsePublicKey(k.public); err != nil {
		return fmt.Errorf("%s: %w; give a public key, or the directory above trusted/", k.source, err)
	}
	return nil
}

func (k *keys) readFingerprints() (err error) {
	trusted := filepath.Join(k.source, "trusted")
	if k.trusted, err = fingerprintsIn(trusted); err != nil {
		return err
	} else if k.trusted == nil {
		return fmt.Errorf("there is no fingerprint in %s", trusted)
	}
	k.revoked, err = fingerprintsIn(filepath.Join(k.source, "revoked"))
	return err
}

// A fingerprint's file is UCL, with the two strings "function" and "fingerprint".
var (
	uclComment     = regexp.MustCompile(`#.*|(?s:/\*.*?\*/)`)
	sha256Function = regexp.MustCompile(`(?i)\bfunction["':=\s]+sha256\b`)
	fingerprintKey = regexp.MustCompile(`(?i)\bfingerprint["':=\s]+([0-9a-f]{64})\b`)
)

// fingerprintsIn refuses a file that it cannot read, where pkg passes over it: it may be a revocation.
func fingerprintsIn(dir string) (fingerprints []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		file := filepath.Join(dir, entry.Name())
		text, err := readKeyFile(file)
		if err != nil {
			return nil, err
		}
		text = uclComment.ReplaceAll(text, nil)
		found := fingerprintKey.FindAllSubmatch(text, -1)
		if found == nil && strings.HasPrefix(entry.Name(), ".") {
			continue // such as .keep
		} else if found == nil || !sha256Function.Match(text) {
			return nil, fmt.Errorf(`%s is not a fingerprint: it needs the lines function: "sha256" and fingerprint: "64 HEX DIGITS", in plain text`, file)
		}
		for _, match := range found {
			fingerprints = append(fingerprints, strings.ToLower(string(match[1])))
		}
	}
	return fingerprints, nil
}

func readKeyFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, maxKeyBytes+1))
	if len(text) > maxKeyBytes {
		err = fmt.Errorf("%s is over %d MB", name, maxKeyBytes>>20)
	}
	return text, errors.Join(err, file.Close())
}

var errUnknownKey = errors.New("is not signed by a trusted key")

// verify gives the fingerprint of the trusted key that signed a catalogue. Its error continues "the catalogue ...".
func (k *keys) verify(c *signedCatalog) (string, error) {
	if len(c.signatures) == 0 {
		return "", fmt.Errorf("is not signed; sign it with `pkg repo`, or set %s to %s to take it unchecked", k.setting, NoKeys)
	}
	if k.public != nil {
		return k.verifyByPublicKey(c)
	}
	for _, s := range c.signatures {
		if s.key != nil && slices.Contains(k.revoked, sha256Hex(s.key)) {
			return "", fmt.Errorf("is signed by the key %s, which is revoked in %s", sha256Hex(s.key), k.source)
		}
	}
	refusal := fmt.Errorf("%w: its signature comes without a key, so fingerprints cannot check it; set %s to the public key's file", errUnknownKey, k.setting)
	for _, s := range c.signatures {
		if s.key == nil {
			continue
		}
		fingerprint, err := sha256Hex(s.key), s.verify(s.key, c.text)
		switch trusted := slices.Contains(k.trusted, fingerprint); {
		case trusted && err == nil:
			return fingerprint, nil
		case errors.Is(err, errMismatch):
			refusal = fmt.Errorf("is forged or damaged: %w the key %s", err, fingerprint)
		case trusted:
			refusal = fmt.Errorf("cannot be checked: %w", err)
		case errors.Is(refusal, errUnknownKey):
			refusal = fmt.Errorf("%w: its key %s is not in %s; if you trust that key, name it with %s", errUnknownKey, fingerprint, k.source, k.setting)
		}
	}
	return "", refusal
}

func (k *keys) verifyByPublicKey(c *signedCatalog) (string, error) {
	var err error
	for _, s := range c.signatures {
		if err = s.verify(k.public, c.text); err == nil {
			return sha256Hex(k.public), nil
		}
	}
	if errors.Is(err, errMismatch) {
		return "", fmt.Errorf("is forged, damaged or signed by another key: %w %s", err, k.source)
	}
	return "", fmt.Errorf("cannot be checked: %w", err)
}
