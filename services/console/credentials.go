package console

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"os"
	"os/user"
	"strconv"
	"time"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

// credentials gives the self-signed certificate and key that server and client share.
// Ed25519 signatures are deterministic, so one secret always gives the same file.
func credentials(secret string) ([]byte, error) {
	seed := sha256.Sum256([]byte(secret))
	key := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "muster consoles"},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC), // RFC 5280's "never"
	}
	certificate, errSigning := x509.CreateCertificate(nil, template, template, key.Public(), key)
	private, errEncoding := x509.MarshalPKCS8PrivateKey(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), errors.Join(errSigning, errEncoding)
}

// giveToConserver gives conserver's account its secrets, and a directory for logs that users cannot read.
func giveToConserver(site *racks.Site, private []service.File) error {
	account, err := user.Lookup(site.Platform.ConserverUser)
	if err != nil {
		return cmp.Or(command.CheckProgram("conserver"), err)
	}
	uid, _ := strconv.Atoi(account.Uid)
	err = errors.Join(os.MkdirAll(site.Platform.ConserverLogs, 0o750), os.Chown(site.Platform.ConserverLogs, uid, -1))
	for _, file := range private {
		err = errors.Join(err, os.Chown(file.Path, uid, -1))
	}
	return err
}
