package imagetest

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Key is an RSA key that signs catalogues.
type Key struct {
	private *rsa.PrivateKey
	// Public is its public half, as PEM.
	Public string
}

// NewKey makes a key.
func NewKey() *Key {
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	der, _ := x509.MarshalPKIXPublicKey(&private.PublicKey)
	return &Key{private, string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))}
}

// Fingerprint gives the public key's SHA-256.
func (k *Key) Fingerprint() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(k.Public))) }

// WriteFingerprint writes the key's fingerprint into a directory, such as KEYS/trusted.
func (k *Key) WriteFingerprint(dir string) error {
	text := fmt.Sprintf("function: \"sha256\"\nfingerprint: %q\n", k.Fingerprint())
	return errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, k.Fingerprint()[:8]), []byte(text), 0o644))
}

// Sign gives the members that a signing command adds to a catalogue's archive.
func (k *Key) Sign(name, catalog string) []Entry {
	sum := sha256.Sum256(fmt.Appendf(nil, "%x", sha256.Sum256([]byte(catalog))))
	signature, _ := rsa.SignPKCS1v15(nil, k.private, crypto.SHA256, sum[:])
	return []Entry{File(name+".sig", 0o644, string(signature)), File(name+".pub", 0o644, k.Public)}
}

// WriteRepository writes packages into dir/All, and their catalogue, which it returns. With a nil key it is unsigned.
func WriteRepository(dir string, key *Key, packages ...Package) (catalog string, err error) {
	type listed struct {
		Package
		Path string `json:"repopath"`
		Sum  string `json:"sum"`
		Size int    `json:"pkgsize"`
	}
	var list []listed
	for _, p := range packages {
		writeErr := p.Write(filepath.Join(dir, "All"))
		file, readErr := os.ReadFile(filepath.Join(dir, "All", p.fileName()))
		err = errors.Join(err, writeErr, readErr)
		list = append(list, listed{p, "All/" + p.fileName(), fmt.Sprintf("%x", sha256.Sum256(file)), len(file)})
	}
	text, _ := json.Marshal(map[string]any{"packages": list})
	members := []Entry{File("data", 0o644, string(text))}
	if key != nil {
		members = append(key.Sign("data", string(text)), members...)
	}
	return string(text), errors.Join(err, WriteCatalog(dir, members...))
}

// WriteCatalog writes dir/data.pkg.
func WriteCatalog(dir string, members ...Entry) error {
	_, err := writeArchive(filepath.Join(dir, "data.pkg"), members)
	return err
}

// BasePackages gives a tiny base system: FreeBSD-runtime with extra entries, the kernel, and the sets base and minimal.
func BasePackages(version string, extra ...Entry) []Package {
	var runtime []Entry
	for _, entry := range base {
		entry.Name = strings.TrimPrefix(entry.Name, ".")
		content := strings.Replace(entry.Content, "15.1-RELEASE", strings.Replace(version+"-RELEASE", "p1-RELEASE", "-RELEASE-p1", 1), 1)
		entry.Content, entry.Size = content, int64(len(content))
		runtime = append(runtime, entry)
	}
	const abi = "FreeBSD:15:amd64"
	return []Package{
		{Name: "FreeBSD-runtime", Version: version, ABI: abi, Entries: append(runtime, extra...),
			Scripts: map[string]string{"post-install": "pwd_mkdb -i -p -d ${PKG_ROOTDIR}/etc ${PKG_ROOTDIR}/etc/master.passwd"}},
		{Name: "FreeBSD-kernel-generic", Version: "15.1", ABI: abi, Entries: []Entry{File("/boot/kernel/kernel", 0o444, "kernel")}},
		{Name: "FreeBSD-set-minimal", Version: "15.1", ABI: abi, Deps: map[string]struct{}{"FreeBSD-runtime": {}}},
		{Name: "FreeBSD-set-base", Version: "15.1", ABI: abi, Deps: map[string]struct{}{"FreeBSD-set-minimal": {}}},
	}
}
