package image_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"os/exec"
	"strings"
	"testing"

	fake "muster/netboot-image/imagetest"
)

func certificate(t *testing.T, name string) string {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{Subject: pkix.Name{Country: []string{"HU"}, CommonName: name}}
	der, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func TestRootCertificatesAreWhereOpenSSLLooks(t *testing.T) {
	w := newBaseWorkshop(t)
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip("needs openssl")
	}
	hash := func(certificate string) string {
		openssl := exec.Command("openssl", "x509", "-noout", "-subject_hash")
		openssl.Stdin = strings.NewReader(certificate)
		out, err := openssl.Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	odd, twin, withdrawn := certificate(t, " FŐtanúsítvány   Root "), certificate(t, "Twin"), certificate(t, "Withdrawn")
	w.publish("base", fake.BasePackages("15.1",
		fake.File("/usr/share/certs/trusted/odd.pem", 0o444, "## A comment\n"+odd),
		fake.File("/usr/share/certs/trusted/several.pem", 0o444, twin+certificate(t, "TWIN")+withdrawn),
		fake.File("/usr/share/certs/untrusted/withdrawn.pem", 0o444, withdrawn))...)
	r := w.build("a", "")
	r.holds("etc/ssl/certs/"+hash(odd)+".0", odd)
	r.has("etc/ssl/certs/"+hash(twin)+".1", "0444 0:0")
	r.holds("etc/ssl/untrusted/"+hash(withdrawn)+".0", withdrawn)
	r.lacks("etc/ssl/certs/" + hash(withdrawn) + ".0")
	if bundle, _ := os.ReadFile(r.path("etc/ssl/cert.pem")); strings.Count(string(bundle), "BEGIN") != 3 {
		t.Errorf("the bundle is %s", bundle)
	}
}
