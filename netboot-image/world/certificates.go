package world

import (
	"bytes"
	"crypto/sha1"
	"encoding/asn1"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// certificates maps each certificate's SHA-1, by which certctl orders them, to its DER.
type certificates map[string][]byte

// rehashCertificates writes /etc/ssl as `certctl rehash` does. Without it, a node trusts no TLS server.
func (w *World) rehashCertificates() error {
	trusted, trustedErr := w.readCertificates("usr/share/certs/trusted")
	untrusted, untrustedErr := w.readCertificates("usr/share/certs/untrusted")
	if err := errors.Join(trustedErr, untrustedErr); err != nil || len(trusted) == 0 {
		return err
	}
	for sum := range untrusted {
		delete(trusted, sum)
	}
	bundle, trustedErr := w.writeCertificates("etc/ssl/certs", trusted)
	_, untrustedErr = w.writeCertificates("etc/ssl/untrusted", untrusted)
	return errors.Join(trustedErr, untrustedErr, w.root.WriteFile("etc/ssl/cert.pem", bundle, 0o444))
}

func (w *World) readCertificates(dir string) (certificates, error) {
	found := certificates{}
	if _, err := w.root.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	return found, fs.WalkDir(w.root.FS(), dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := w.root.ReadFile(name)
		for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
			if block.Type != "CERTIFICATE" {
				continue
			}
			if _, err := subjectHash(block.Bytes); err != nil {
				return fmt.Errorf("/%s is not a certificate: %w", name, err)
			}
			sum := sha1.Sum(block.Bytes)
			found[string(sum[:])] = block.Bytes
		}
		return err
	})
}

// writeCertificates gives each certificate the name under which OpenSSL looks for it, and returns them as one text.
func (w *World) writeCertificates(dir string, all certificates) (bundle []byte, err error) {
	if err := w.root.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	taken := map[uint32]int{}
	for _, sum := range slices.Sorted(maps.Keys(all)) {
		hash, _ := subjectHash(all[sum]) // checked when it was read
		text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: all[sum]})
		if err := w.root.WriteFile(fmt.Sprintf("%s/%08x.%d", dir, hash, taken[hash]), text, 0o444); err != nil {
			return nil, err
		}
		taken[hash]++
		bundle = append(bundle, text...)
	}
	return bundle, nil
}

// attributeSET is one part of a subject's name. encoding/asn1 goes by the last word of the type's name.
type attributeSET []struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

// subjectHash is `openssl x509 -subject_hash`. crypto/x509 would refuse some old roots, so only the subject is parsed.
func subjectHash(der []byte) (uint32, error) {
	var certificate struct {
		Signed struct {
			Version                             int `asn1:"optional,explicit,tag:0"`
			Serial, Algorithm, Issuer, Validity asn1.RawValue
			Subject                             []attributeSET
		}
	}
	if _, err := asn1.Unmarshal(der, &certificate); err != nil {
		return 0, err
	}
	sum := sha1.New()
	for _, part := range certificate.Signed.Subject {
		for i, attribute := range part {
			var text string
			if _, err := asn1.Unmarshal(attribute.Value.FullBytes, &text); err == nil && attribute.Value.Tag != asn1.TagNumericString {
				part[i].Value = asn1.RawValue{Tag: asn1.TagUTF8String, Bytes: canonicalText(text)}
			}
		}
		encoded, err := asn1.Marshal(part)
		if err != nil {
			return 0, err
		}
		sum.Write(encoded)
	}
	return binary.LittleEndian.Uint32(sum.Sum(nil)), nil
}

// canonicalText folds case and runs of white space, in ASCII only.
func canonicalText(text string) []byte {
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n\v\f\r", r) })
	return bytes.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r + 'a' - 'A'
		}
		return r
	}, []byte(strings.Join(words, " ")))
}
