// Package sshtest starts a real OpenSSH server for tests and benchmarks, in a
// network namespace where it answers on every address of 127.0.0.0/8.
package sshtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	sshd = "/usr/sbin/sshd"
	// isolatedVariable is set in the process that Isolate starts.
	isolatedVariable = "MUSTER_SSHTEST_ISOLATED"
)

// Isolate runs the program again in network, mount and process namespaces of its
// own, and exits with its status. It returns nil in that second process, and
// otherwise only to say why it cannot be done.
func Isolate() error {
	if os.Getenv(isolatedVariable) != "" {
		return nil
	}
	if _, err := os.Stat(sshd); err != nil {
		return err
	}
	// A private /run gives sshd its directory; the process namespace ends whatever is left.
	unshare := []string{"--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec",
		`ip link set lo up; mount -t tmpfs -o mode=755 tmpfs /run; mkdir /run/sshd; "$@"; exit`, "sh"}
	if output, err := exec.Command("unshare", append(unshare, "true")...).CombinedOutput(); err != nil {
		return fmt.Errorf("namespaces need root on Linux: %w: %s", err, output)
	}
	again := exec.Command("unshare", append(unshare, os.Args...)...)
	again.Env = append(os.Environ(), isolatedVariable+"=1", "SSH_AUTH_SOCK=")
	again.Stdout, again.Stderr = os.Stdout, os.Stderr
	_ = again.Run() // The exit code reports any failure.
	os.Exit(again.ProcessState.ExitCode())
	return nil
}

// A Server is a running sshd that lets root in with KeyFile.
type Server struct {
	Port           int
	KeyFile        string
	KnownHostsFile string // lists HostKey for every host
	HostKey        string // as "ssh-ed25519 BASE64"
	process        *exec.Cmd
}

// New starts a server for one test, which it skips unless TestMain has called Isolate.
func New(t *testing.T, port int, settings ...string) *Server {
	t.Helper()
	RequireIsolation(t)
	server, err := Start(t.TempDir(), port, settings...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// RequireIsolation skips a test that would listen or connect on the machine's own network.
func RequireIsolation(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("-short: needs an sshd in a network namespace")
	}
	if os.Getenv(isolatedVariable) == "" {
		t.Skip("needs Linux, root and OpenSSH's sshd, to run in a network namespace")
	}
}

// Start starts a server with its files in dir. settings are lines of
// sshd_config, and override the defaults.
func Start(dir string, port int, settings ...string) (*Server, error) {
	if os.Getenv(isolatedVariable) == "" {
		return nil, errors.New("sshd is only started after Isolate")
	}
	s := &Server{Port: port, KeyFile: filepath.Join(dir, "key"), KnownHostsFile: filepath.Join(dir, "known_hosts")}
	userKey, err := WriteKey(s.KeyFile)
	if err != nil {
		return nil, err
	}
	if s.HostKey, err = WriteKey(filepath.Join(dir, "host_key")); err != nil {
		return nil, err
	}
	// An empty home keeps root's own start-up files out of the output and the timings.
	config := strings.Join(settings, "\n") + fmt.Sprintf(`
ListenAddress 0.0.0.0:%d
HostKey %[2]s/host_key
AuthorizedKeysFile %[2]s/authorized_keys
SetEnv HOME=%[2]s
PermitRootLogin prohibit-password
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PidFile none
MaxStartups 2000
LogLevel ERROR
`, port, dir)
	for name, content := range map[string]string{"sshd_config": config, "authorized_keys": userKey, "known_hosts": "* " + s.HostKey} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	log := filepath.Join(dir, "sshd.log")
	s.process = exec.Command(sshd, "-D", "-E", log, "-f", filepath.Join(dir, "sshd_config"))
	if err := s.process.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			return s, conn.Close()
		}
	}
	s.Stop()
	complaint, _ := os.ReadFile(log)
	return nil, fmt.Errorf("sshd did not start: %s", complaint)
}

// Stop ends the server.
func (s *Server) Stop() {
	_ = s.process.Process.Kill()
	_ = s.process.Wait()
}

// WriteKey makes an ed25519 key in file and returns its public half as "ssh-ed25519 BASE64".
func WriteKey(file string) (string, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return "", err
	}
	key, err := ssh.NewPublicKey(public)
	if err != nil {
		return "", err
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), os.WriteFile(file, pem.EncodeToMemory(block), 0o600)
}
