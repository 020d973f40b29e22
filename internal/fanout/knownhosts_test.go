package fanout

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"muster/internal/fanout/sshtest"
)

func TestKnownHostsLines(t *testing.T) {
	ours, err := sshtest.WriteKey(filepath.Join(t.TempDir(), "ours"))
	must(t, err)
	other, err := sshtest.WriteKey(filepath.Join(t.TempDir(), "other"))
	must(t, err)
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(ours))
	must(t, err)
	for _, c := range []struct {
		file string
		port int
		want error
	}{
		{"n1,n1.lab,10.5.0.9 OURS", 22, nil},
		{"N1\tOURS a comment\r\n", 22, nil},
		{"10.5.0.9 OURS", 22, nil},
		{"broken line\n@new n1 OTHER\nn1 OTHER\nn1 OURS", 22, nil},
		{"n* OURS", 22, nil},
		{"10.5.?.9,!n2 OURS", 22, nil},
		{knownhosts.HashHostname("n1") + " OURS", 22, nil},
		{knownhosts.HashHostname("[10.5.0.9]:2222") + " OURS", 2222, nil},
		{"[n1]:2222 OURS", 2222, nil},
		{"[n*]:2222 OURS", 2222, nil},
		{"n1 OURS", 2222, nil},
		{"", 22, ErrHostUnknown},
		{"n10 OURS", 22, ErrHostUnknown},
		{"#n2,n1 OURS", 22, ErrHostUnknown},
		{"*,!n1 OURS", 22, ErrHostUnknown},
		{"[n1]:2222 OURS", 22, ErrHostUnknown},
		{knownhosts.HashHostname("n2") + " OURS", 22, ErrHostUnknown},
		{"@cert-authority * OURS", 22, ErrHostUnknown},
		{"n1 OTHER\nn2 OURS", 22, ErrHostKeyChanged},
		{knownhosts.HashHostname("n1") + " OTHER", 22, ErrHostKeyChanged},
		{"n1 OURS\n@revoked * OURS", 22, ErrHostKeyRevoked},
	} {
		known, err := loadKnownHosts([]string{tempFile(t, strings.NewReplacer("OURS", ours, "OTHER", other).Replace(c.file))})
		must(t, err)
		if got := known.verify(hostNames(Target{"n1", "10.5.0.9"}, c.port), key); !errors.Is(got, c.want) {
			t.Errorf("%q on port %d: %v; want %v", c.file, c.port, got, c.want)
		}
	}
}

func TestNothingRunsOnANodeWithTheWrongKey(t *testing.T) {
	server := sshtest.New(t, 22)
	dir := t.TempDir()
	other, err := sshtest.WriteKey(filepath.Join(t.TempDir(), "other"))
	must(t, err)
	options := Options{KeyFiles: []string{server.KeyFile}, ConnectTimeout: loginLimit}
	options.KnownHostsFiles = []string{tempFile(t, fmt.Sprintf("n1 %s\nn2 %s\n", server.HostKey, other))}
	checkSummary(t, gather(t, 3, nodeNumber+"touch "+dir+"/$n", options),
		"n2: unreachable: "+ErrHostKeyChanged.Error(), "n3: unreachable: "+ErrHostUnknown.Error())
	if ran := sh(t, dir, "ls"); ran != "1\n" {
		t.Errorf("the command ran on %q", ran)
	}
}

func TestHostKnownByAnotherKeyTypeOrByCertificate(t *testing.T) {
	sshtest.RequireIsolation(t)
	dir := t.TempDir()
	lines := sh(t, dir, `ssh-keygen -q -N '' -t ecdsa -f host; ssh-keygen -q -N '' -t ed25519 -f ca
		ssh-keygen -q -s ca -h -I test -n n2 host.pub
		echo "n1 $(cat host.pub)"; echo "@cert-authority n2,n3 $(cat ca.pub)"`)
	options := serve(t, "HostKey "+dir+"/host", "HostCertificate "+dir+"/host-cert.pub")
	options.KnownHostsFiles = []string{tempFile(t, lines)}
	checkSummary(t, gather(t, 3, "true", options), "n3: unreachable: "+ErrHostUnknown.Error())

	withoutAuthority, _, _ := strings.Cut(lines, "\n")
	options.KnownHostsFiles = []string{tempFile(t, withoutAuthority)}
	checkSummary(t, gather(t, 1, "true", options))
}
