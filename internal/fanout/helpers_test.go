package fanout

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"muster/internal/fanout/sshtest"
)

func TestMain(m *testing.M) {
	if err := sshtest.Isolate(); err != nil {
		fmt.Println("tests that need sshd will be skipped:", err)
	}
	m.Run()
}

const loginLimit = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T, settings ...string) Options {
	server := sshtest.New(t, 22, settings...)
	return Options{KeyFiles: []string{server.KeyFile}, KnownHostsFiles: []string{server.KnownHostsFile}, ConnectTimeout: loginLimit}
}

func nodes(count int) []Target {
	targets := make([]Target, count)
	for i := range targets {
		targets[i] = Target{Name: fmt.Sprint("n", i+1), Address: fmt.Sprint("127.0.0.", i+1)}
	}
	return targets
}

// nodeNumber sets $n to the last part of the address that the client dialled.
const nodeNumber = `set -- $SSH_CONNECTION; n=${3##*.}; `

func gather(t *testing.T, count int, command string, options Options) []Output {
	t.Helper()
	outputs, err := Gather(t.Context(), nodes(count), command, options)
	must(t, err)
	return outputs
}

func tempFile(t *testing.T, content string) string {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// sh runs a script in dir and returns its output.
func sh(t *testing.T, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(loginLimit); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("gave up waiting until %s", what)
			return
		}
	}
}
