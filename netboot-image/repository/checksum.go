package repository

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"
)

// checksum hashes a package, and compares it with the catalogue's "sum".
type checksum struct {
	hash.Hash
	encode func([]byte) string
	wanted string
}

// newChecksum takes "TYPE$DIGITS", or the bare SHA-256 in hex that earlier versions of pkg write.
func newChecksum(sum string) (*checksum, error) {
	kind, digits, typed := strings.Cut(sum, "$")
	if !typed {
		kind, digits = "1", sum
	}
	c := &checksum{Hash: sha256.New(), encode: base32, wanted: digits}
	switch kind {
	case "0":
	case "1":
		c.encode = hex.EncodeToString
	case "2":
		c.Hash, _ = blake2b.New512(nil) // only a key can be wrong
	case "5":
		c.Hash, _ = blake2s.New256(nil)
	default:
		return nil, fmt.Errorf("the checksum %q is of an unknown type", sum)
	}
	return c, nil
}

func (c *checksum) matches() bool { return c.encode(c.Sum(nil)) == c.wanted }

// base32 is pkg's, which takes the low bits of each byte first, unlike encoding/base32.
func base32(data []byte) string {
	const digits = "ybndrfg8ejkmcpqxot1uwisza345h769"
	var text []byte
	bits, count := 0, 0
	for _, b := range data {
		bits |= int(b) << count
		for count += 8; count >= 5; count -= 5 {
			text, bits = append(text, digits[bits&31]), bits>>5
		}
	}
	if count > 0 {
		text = append(text, digits[bits])
	}
	return string(text)
}
