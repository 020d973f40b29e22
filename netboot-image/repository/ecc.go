package repository

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"math/big"
	"slices"

	"github.com/decred/dcrd/dcrec/secp256k1/v4"
	secpecdsa "github.com/decred/dcrd/dcrec/secp256k1/v4/ecdsa"
)

var secp256k1OID = asn1.ObjectIdentifier{1, 3, 132, 0, 10}

// parseECCKey takes a key's DER, and what crypto/x509 made of it, if anything.
func parseECCKey(der []byte, parsed any) (publicKey, error) {
	if key, isNIST := parsed.(*ecdsa.PublicKey); isNIST {
		return func(signer string, message, signature []byte) bool {
			sum := sha256.Sum256(message)
			return signer == "ecdsa" && ecdsa.VerifyASN1(key, sum[:], signature)
		}, nil
	}
	var standard struct {
		Algorithm pkix.AlgorithmIdentifier
		Point     asn1.BitString
	}
	if _, err := asn1.Unmarshal(der, &standard); err == nil {
		var curve asn1.ObjectIdentifier
		if _, err := asn1.Unmarshal(standard.Algorithm.Parameters.FullBytes, &curve); err != nil || !curve.Equal(secp256k1OID) {
			return nil, errors.New("the key is of a kind that muster cannot check, such as Brainpool")
		}
		return parseSecp256k1(standard.Point.Bytes)
	}
	// pkg has its own form for EdDSA keys. Its true is not DER's.
	var own struct {
		Application   string
		Version       int
		Signer, Curve string
		Public        asn1.RawValue
		Point         asn1.BitString
	}
	if _, err := asn1.Unmarshal(der, &own); err != nil || own.Curve != "WEI25519" || slices.Equal(own.Public.Bytes, []byte{0}) {
		return nil, errors.New("it is not a public key")
	}
	return parseWei25519(own.Point.Bytes)
}

func parseSecp256k1(point []byte) (publicKey, error) {
	key, err := secp256k1.ParsePubKey(point)
	return func(signer string, message, signature []byte) bool {
		parsed, err := secpecdsa.ParseDERSignature(signature)
		sum := sha256.Sum256(message)
		return signer == "ecdsa" && err == nil && parsed.Verify(sum[:], key)
	}, err
}

// parseWei25519 reads an Ed25519 key that is given as a point of the same curve in Weierstrass form.
func parseWei25519(point []byte) (publicKey, error) {
	const size = ed25519.PublicKeySize
	if len(point) != 1+2*size {
		return nil, errors.New("the EdDSA key has the wrong length")
	}
	number := big.NewInt
	p := new(big.Int).Sub(new(big.Int).Lsh(number(1), 255), number(19))
	divide := func(a, b *big.Int) *big.Int { // by Fermat, so that dividing by zero gives zero
		inverse := new(big.Int).Exp(b, new(big.Int).Sub(p, number(2)), p)
		return inverse.Mod(inverse.Mul(inverse, a), p)
	}
	// The Montgomery form has u = X - A/3 and v = Y. RFC 7748, section 4.1, maps that to the Edwards form.
	const montgomeryA = 486662
	u, v := new(big.Int).SetBytes(point[1:1+size]), new(big.Int).SetBytes(point[1+size:])
	u.Sub(u, divide(number(montgomeryA), number(3))).Mod(u, p)
	root, _ := new(big.Int).SetString(rootOfMinus486664, 16)
	x := divide(root.Mul(root, u), v)
	y := divide(new(big.Int).Sub(u, number(1)), new(big.Int).Add(u, number(1)))
	key := y.SetBit(y, 255, x.Bit(0)).FillBytes(make([]byte, size))
	slices.Reverse(key)

	return func(signer string, message, signature []byte) bool {
		// pkg writes the signature's two halves as if they were ECDSA's numbers.
		var halves struct{ R, S *big.Int }
		if _, err := asn1.Unmarshal(signature, &halves); err != nil || max(halves.R.BitLen(), halves.S.BitLen()) > 8*size {
			return false
		}
		plain := append(halves.R.FillBytes(make([]byte, size)), halves.S.FillBytes(make([]byte, size))...)
		return (signer == "eddsa" || signer == "ecc") && ed25519.Verify(key, message, plain)
	}, nil
}

// Of the two square roots, this one maps the one curve's base point to the other's.
const rootOfMinus486664 = "70d9120b9f5ff9442d84f723fc03b0813a5e2c2eb482e57d3391fb5500ba81e7"
