package fanout

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func checkSummary(t *testing.T, outputs []Output, want ...string) {
	t.Helper()
	var results []Result
	for _, output := range outputs {
		results = append(results, output.Result)
	}
	if got := Summary(results); !slices.Equal(got, want) {
		t.Errorf("summary %q; want %q", got, want)
	}
}

func TestEachNodeHasItsOwnResult(t *testing.T) {
	outputs := gather(t, 6, nodeNumber+`cat; echo out$n; echo err$n >&2
		case $n in 2|3) exit 7;; 4) kill -KILL $$;; 5) kill -KILL $PPID;; 6) head -c 3000000 /dev/zero;; esac`, serve(t))
	checkSummary(t, outputs, "n[2-3] (2): failed: exit status 7", "n4: failed: killed by SIGKILL", "n5: failed: the connection was lost")
	if got := outputs[1]; got.Stdout != "out2\n" || got.Stderr != "err2\n" || got.ExitCode != 7 || got.Truncated {
		t.Errorf("n2 gave %+v", got)
	}
	if got := outputs[5]; len(got.Stdout) != GatherLimit || !got.Truncated {
		t.Errorf("kept %d bytes of n6, truncated %v", len(got.Stdout), got.Truncated)
	}
}

func running(command string) bool { return exec.Command("pgrep", "-xf", command).Run() == nil }

func TestTimeLimitNamesEachNode(t *testing.T) {
	options := serve(t)
	options.CommandTimeout = time.Second
	checkSummary(t, gather(t, 2, "sleep 30", options), "n[1-2] (2): timed out: still running after 1s")
}

func TestCancellingStopsCommandsAndSaysWhichHadNotFinished(t *testing.T) {
	options := serve(t)
	options.Fanout = 1
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		eventually(t, "n2 runs", func() bool { return running("sleep 301") })
		cancel()
	}()
	outputs, err := Gather(ctx, nodes(4), nodeNumber+"[ $n = 1 ] || sleep 301; true", options)
	must(t, err)
	checkSummary(t, outputs, "n2: interrupted", "n[3-4] (2): not started")
	eventually(t, "the command has ended", func() bool { return !running("sleep 301") })
}

func TestUnreachableNodesFoldByCause(t *testing.T) {
	options := serve(t)
	options.User = "nobody-by-this-name"
	checkSummary(t, gather(t, 2, "true", options), "n[1-2] (2): unreachable: it accepts none of our keys for nobody-by-this-name")

	options.Port = 2222
	checkSummary(t, gather(t, 2, "true", options), "n[1-2] (2): unreachable: connection refused")

	silent, err := net.Listen("tcp4", ":2222")
	must(t, err)
	options.ConnectTimeout = 200 * time.Millisecond
	checkSummary(t, gather(t, 2, "true", options), "n[1-2] (2): unreachable: no answer in 200ms")
	must(t, silent.Close())
}

func TestADroppedConnectionIsTriedAgain(t *testing.T) {
	options := serve(t)
	options.Port = 2223
	door, err := net.Listen("tcp4", ":2223")
	must(t, err)
	defer func() { must(t, door.Close()) }()
	go func() {
		if first, err := door.Accept(); err == nil {
			_ = first.Close()
		}
		client, clientErr := door.Accept()
		server, serverErr := net.Dial("tcp", "127.0.0.1:22")
		if clientErr == nil && serverErr == nil {
			go func() { _, _ = io.Copy(client, server) }()
			_, _ = io.Copy(server, client)
			_ = errors.Join(client.Close(), server.Close())
		}
	}()
	checkSummary(t, gather(t, 1, "true", options))
}

func TestFanoutIsReachedAndNotPassed(t *testing.T) {
	options := serve(t)
	options.Fanout, options.CommandTimeout = 3, loginLimit
	// The first three wait for each other; all count who else is running.
	outputs := gather(t, 7, nodeNumber+"cd "+t.TempDir()+`; touch came.$n here.$n
		until [ -f came.1 -a -f came.2 -a -f came.3 ]; do sleep 0.05; done
		sleep 0.1; set -- here.*; echo $#; rm here.$n`, options)
	checkSummary(t, outputs)
	for _, output := range outputs {
		if !slices.Contains([]string{"1\n", "2\n", "3\n"}, output.Stdout) {
			t.Errorf("%s saw %q running", output.Node, output.Stdout)
		}
	}
}

func TestLowOpenFileLimitOnlySlowsTheRun(t *testing.T) {
	options := serve(t)
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &usual))
	must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 20, Max: usual.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &usual)) }()
	checkSummary(t, gather(t, 24, "true", options))
}

func TestAFailingSinkEndsTheRun(t *testing.T) {
	options := serve(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer func() { must(t, full.Close()) }()
	results, err := Run(t.Context(), nodes(2), "yes", options, NewLines(full, full))
	if !errors.Is(err, syscall.ENOSPC) || results[0].Status == OK || results[1].Status == OK {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestKeysFromTheAgent(t *testing.T) {
	options := serve(t)
	dir := t.TempDir()
	t.Setenv("SSH_AUTH_SOCK", filepath.Join(dir, "agent"))
	sh(t, dir, "ssh-keygen -q -t ed25519 -a 1 -N passphrase -f locked")
	key := options.KeyFiles[0]
	for file, want := range map[string]string{"locked": "ssh-add", "locked.pub": "not a private SSH key", "absent": "no such file"} {
		options.KeyFiles = []string{filepath.Join(dir, file)}
		if _, err := Gather(t.Context(), nodes(1), "true", options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with the key %s: error %v; want %q", file, err, want)
		}
	}

	agent := exec.CommandContext(t.Context(), "ssh-agent", "-D", "-a", filepath.Join(dir, "agent"))
	must(t, agent.Start())
	t.Cleanup(func() { _ = agent.Wait() })
	eventually(t, "the agent has the key", func() bool { return exec.Command("ssh-add", key).Run() == nil })
	options.KeyFiles = []string{filepath.Join(dir, "locked")}
	checkSummary(t, gather(t, 4, "true", options))
}
