package fanout

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"muster/internal/fanout/sshtest"
)

// logins are the users of serveLogins. Older OpenSSH signals only the sessions of the one that is not root.
var logins = []struct {
	user, shell string
	uid         int
}{{"rootsh", "/bin/sh", 0}, {"rootbash", "/bin/bash", 0}, {"rootcsh", "/bin/csh", 0}, {"roottcsh", "/bin/tcsh", 0}, {"ada", "/bin/tcsh", 4000}}

// home is every login's, in the namespace's own /etc/ssh.
const home = "/etc/ssh/home"

// serveLogins is serve with a private /etc/passwd and /etc/ssh. Until the test ends, a daemon
// that is a child of init and leads a process group, as a node's do, must stay alive.
func serveLogins(t *testing.T, sshrc string, settings ...string) Options {
	sshtest.RequireIsolation(t)
	passwd := sh(t, "/", "cat /etc/passwd")
	for _, login := range logins {
		passwd += fmt.Sprintf("%s:*:%d:%[2]d::%s:%s\n", login.user, login.uid, home, login.shell)
	}
	sh(t, "/", "mount -t tmpfs -o mode=755 tmpfs /etc/ssh")
	t.Cleanup(func() { sh(t, "/", "umount -l /etc/ssh") })
	must(t, os.WriteFile("/etc/ssh/passwd", []byte(passwd), 0o644))
	must(t, os.WriteFile("/etc/ssh/sshrc", []byte(sshrc+"\n"), 0o644))
	sh(t, "/etc/ssh", "mkdir -m 777 home; chmod 644 passwd sshrc; mount --bind passwd /etc/passwd")
	t.Cleanup(func() { sh(t, "/", "umount -l /etc/passwd") })
	options := serve(t, append(settings, "AuthorizedKeysFile /etc/ssh/keys", "SetEnv HOME="+home)...)
	sh(t, "/etc/ssh", "ssh-keygen -yf "+options.KeyFiles[0]+" >keys; chmod 644 keys")

	daemon := startDaemon(t)
	t.Cleanup(func() {
		if !leadsGroup(daemon) {
			t.Error("a daemon of the node was killed")
		}
	})
	return options
}

func startDaemon(t *testing.T) (pid int) {
	pid, err := strconv.Atoi(strings.TrimSpace(sh(t, "/", "setsid sleep 900 >/dev/null 2>&1 & echo $!")))
	must(t, err)
	t.Cleanup(func() { _ = syscall.Kill(pid, syscall.SIGKILL) })
	eventually(t, "the daemon runs", func() bool { return leadsGroup(pid) })
	return pid
}

func leadsGroup(pid int) bool {
	return exec.Command("pgrep", "-g", strconv.Itoa(pid), "-xf", "sleep 900").Run() == nil
}

func forEachLogin(t *testing.T, options Options, test func(*testing.T, Options)) {
	for _, login := range logins {
		t.Run(login.user, func(t *testing.T) {
			if _, err := os.Stat(login.shell); err != nil {
				t.Skip(err)
			}
			options.User = login.user
			test(t, options)
		})
	}
}

// interruptAt runs command on one node, and cancels it once the node runs process.
func interruptAt(t *testing.T, process, command string, options Options) []Output {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		eventually(t, process+" runs", func() bool { return running(process) })
		cancel()
	}()
	outputs, err := Gather(ctx, nodes(1), command, options)
	must(t, err)
	return outputs
}

func awaitEnd(t *testing.T, process string) {
	t.Helper()
	eventually(t, process+" has ended", func() bool { return !running(process) })
}

func TestStopEndsTheCommandAndSparesAnotherRun(t *testing.T) {
	forEachLogin(t, serveLogins(t, ""), func(t *testing.T, options Options) {
		other := make(chan []Output)
		go func() {
			outputs, _ := Gather(t.Context(), nodes(1), "cat fifo", options)
			other <- outputs
		}()
		sh(t, home, "rm -f fifo; mkfifo -m 666 fifo")
		fifo, err := os.OpenFile(home+"/fifo", os.O_WRONLY, 0)
		must(t, err)
		for _, command := range sshtest.CommandsToStop {
			checkSummary(t, interruptAt(t, "sleep 302", command, options), "n1: interrupted")
			awaitEnd(t, "sleep 302")
		}
		_, err = fifo.WriteString("alive")
		must(t, err)
		must(t, fifo.Close())
		if outputs := <-other; outputs[0].Status != OK || outputs[0].Stdout != "alive" {
			t.Errorf("the other run gave %+v", outputs[0])
		}
	})
}

func TestStopSparesADaemonThatTheCommandStarted(t *testing.T) {
	options := serveLogins(t, "")
	options.User = "rootsh"
	checkSummary(t, interruptAt(t, "sleep 306", "setsid sh -c 'echo $$ >daemon; exec sleep 900' & until [ -s daemon ]; do :; done; sleep 306", options), "n1: interrupted")
	awaitEnd(t, "sleep 306")
	sh(t, home, "pgrep -F daemon -xf 'sleep 900'; kill $(cat daemon)")
}

func TestStopWhenEachLoginIsSlow(t *testing.T) {
	options := serveLogins(t, "sleep 2")
	options.CommandTimeout = 4 * time.Second
	checkSummary(t, gather(t, 2, "sleep 303", options), "n[1-2] (2): timed out: still running after 4s")
	awaitEnd(t, "sleep 303")
}

func TestACommandDoesNotStartAfterItsLimit(t *testing.T) {
	// The login outlives the stop, as one that waits for NFS does.
	const sshrc = `trap '' TERM; ps -o sid= -p $$ >session; until [ -e proceed ]; do sleep 0.05; done`
	forEachLogin(t, serveLogins(t, sshrc), func(t *testing.T, options Options) {
		sh(t, home, "rm -f session proceed started")
		checkSummary(t, interruptAt(t, "sleep 0.05", "touch started", options), "n1: interrupted")
		session := strings.TrimSpace(sh(t, home, "touch proceed; cat session"))
		eventually(t, "the login has ended", func() bool { return exec.Command("pgrep", "-s", session, "-r", "RSD").Run() != nil })
		if _, err := os.Stat(home + "/started"); err == nil {
			t.Error("the command started")
		}
	})
}

func TestStopWhoseParentHasBecomeInit(t *testing.T) {
	// The connection ends during the second login, which is the one that stops the command.
	options := serveLogins(t, `[ ! -e sshd ] || { sleep 0.5; kill -KILL $(cat sshd); sleep 0.2; }`)
	options.User = "rootsh"
	// With its shell gone, no version of OpenSSH signals the command itself.
	outputs := interruptAt(t, "sleep 304", "echo $PPID >sshd; { sleep 0.2; sleep 304; } &", options)
	checkSummary(t, outputs, "n1: interrupted: "+errNotStopped.Error())
	awaitEnd(t, "sleep 304")
}

func TestStopSparesASessionThatIsNotTheCommands(t *testing.T) {
	options := serveLogins(t, "")
	dialer, err := newDialer(options)
	must(t, err)
	defer dialer.close()
	conn, err := dialer.dial(t.Context(), nodes(1)[0])
	must(t, err)
	defer conn.hangUp()
	daemon := startDaemon(t)
	for _, session := range []int{daemon, 1, 0} {
		if conn.runStopScript(strconv.Itoa(session)) || !leadsGroup(daemon) {
			t.Errorf("session %d was taken for the command's", session)
		}
	}
}

// stuckSink takes no output until it is closed.
type stuckSink chan struct{}

func (s stuckSink) Open(string) (stdout, stderr io.WriteCloser) {
	return stuckWriter{s}, stuckWriter{s}
}

type stuckWriter struct{ until stuckSink }

func (w stuckWriter) Write(p []byte) (int, error) { <-w.until; return len(p), nil }
func (stuckWriter) Close() error                  { return nil }

func TestStopDoesNotWaitForTheReader(t *testing.T) {
	options := serveLogins(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	sink := make(stuckSink)
	go func() {
		eventually(t, "the command runs", func() bool { return running("sleep 305") })
		cancel()
		awaitEnd(t, "sleep 305")
		close(sink)
	}()
	results, err := Run(ctx, nodes(1), "yes & sleep 0.5; sleep 305", options, sink)
	if err != nil || results[0].Status != Interrupted || results[0].Err != nil {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestTheGateLeavesNoTrace(t *testing.T) {
	forEachLogin(t, serveLogins(t, "echo banner; printf unfinished"), func(t *testing.T, options Options) {
		command := "cat; echo muster-login=7; exit 3"
		if strings.Contains(sh(t, "/", "grep ^"+options.User+": /etc/passwd"), "csh") {
			command = "while (! $?once)\nset once\n" + strings.Replace(command, "; exit", "\nend\nexit", 1)
		}
		if got := gather(t, 1, command, options)[0]; got.Stdout != "banner\nunfinishedmuster-login=7\n" || got.Stderr != "" || got.ExitCode != 3 {
			t.Errorf("got %+v", got)
		}
		var said strings.Builder
		results, err := Copy(t.Context(), nodes(1), tempFile(t, "text"), options.User, options, NewLines(&said, io.Discard))
		if err != nil || results[0].Status != OK || sh(t, home, "cat "+options.User) != "text" {
			t.Errorf("copying gave %+v, %v", results, err)
		}
	})
}
