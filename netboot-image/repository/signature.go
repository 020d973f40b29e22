package repository

import (
	"bytes"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"

	"golang.org/x/crypto/blake2b"
)

// signature is the file "signature" of a catalogue, which pkg makes with a key
// of its own, or NAME.sig and NAME.pub, which come from a signing command.
type signature struct {
	signer     string
	value, key []byte
	byCommand  bool
}

func newSignature(value, key []byte, byCommand bool) signature {
	s := signature{byCommand: byCommand}
	s.signer, s.value = cutSigner(value)
	_, s.key = cutSigner(key)
	return s
}

// cutSigner takes off the "$PKGSIGN:SIGNER$" that pkg puts first for all but RSA.
func cutSigner(data []byte) (signer string, rest []byte) {
	if rest, marked := bytes.CutPrefix(data, []byte("$PKGSIGN:")); marked {
		if name, rest, whole := bytes.Cut(rest, []byte("$")); whole {
			return string(name), rest
		}
	}
	return "rsa", data
}

var errMismatch = errors.New("its signature does not match")

// publicKey reports whether a signer of pkg's, with this key, made a signature of a message.
type publicKey func(signer string, message, signature []byte) bool

func (s signature) verify(key, catalog []byte) error {
	verifies, err := parsePublicKey(key)
	if err != nil {
		return err
	}
	// What is signed is a hash of the catalogue.
	message := []byte(sha256Hex(catalog))
	switch s.signer {
	case "rsa":
	case "ecdsa", "eddsa", "ecc":
		if !s.byCommand {
			sum := blake2b.Sum512(catalog)
			message = sum[:]
		}
	default:
		return fmt.Errorf("muster does not know the signer %q", s.signer)
	}
	if !verifies(s.signer, message, s.value) {
		return errMismatch
	}
	return nil
}

func parsePublicKey(data []byte) (publicKey, error) {
	if block, _ := pem.Decode(bytes.TrimPrefix(data, []byte("\ufeff"))); block != nil {
		data = block.Bytes
	}
	parsed, _ := x509.ParsePKIXPublicKey(data)
	key, isRSA := parsed.(*rsa.PublicKey)
	if !isRSA {
		return parseECCKey(data, parsed)
	}
	return func(signer string, message, signature []byte) bool {
		if len(signature) == key.Size()+1 {
			signature = bytes.TrimSuffix(signature, []byte{0}) // pkg ends its own with a NUL
		}
		sum := sha256.Sum256(message)
		return signer == "rsa" && rsa.VerifyPKCS1v15(key, crypto.SHA256, sum[:], signature) == nil
	}, nil
}

func sha256Hex(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
