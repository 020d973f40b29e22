package shorttests

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"muster/internal/command"
	"muster/lab/labtest"
)

const (
	nodeDir = "/localscratch/short-tests"
	// server is in the outer namespace, at the address of the first BMC.
	server = "10.5.249.1:8031"
	// onlyComputation takes minutes under emulation, and asks nothing of the system that the other tests do not.
	onlyComputation = "^Test(KilledUpgradesKeepEveryPromise|LargeEqualOutputsAreStoredOnce|LinesStayWholeAndInOrder)$"
)

// allSkipped are the packages in which -short skips every test, since each needs a lab, an sshd or a compiler.
var allSkipped = strings.Fields(`cmd/muster/limittest cmd/muster/runtest internal/ops/doctor internal/ops/drain internal/ops/edit
	lab/debianhead lab/faults lab/shorttests packages packages/rrdtool services/power/devicetest sge-port/mpi`)

// nodes runs `go test` on the lab's nodes, a package on each. The head would not do: the tests' sites have its address.
type nodes struct {
	tree  string
	count int
	env   []string
}

// prepareNodes copies the tree to them, with pkg if there is one, and lets the outer namespace log in.
func prepareNodes(t *testing.T, l *labtest.Lab, pkg string) nodes {
	tree, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	served, state := filepath.Join(l.Dir, "short-tests"), l.HeadPlatform().StateDir
	t.Cleanup(func() {
		l.Outer().Sh(t, "rm -r /run/lab/short-tests")
		l.Sh(t, "onallnodes rm -rf "+nodeDir)
	})
	_, err = command.Run(t.Context(), "sh", "-ec", `mkdir -p "$1/bin"; cd "$0"
		bsdtar -cf "$1/tree.tar" --exclude ^./.git --exclude ^./bin --exclude ^./dist -s ',^\.,muster,S' .
		[ ! -d ../shared/data ] || bsdtar -rLf "$1/tree.tar" -C .. shared/data
		cd "$1"; [ ! -f "$2" ] || cp "$2" bin/pkg; bsdtar -rf tree.tar bin`, tree, served, pkg)
	if err != nil {
		t.Fatal(err)
	}
	config := fmt.Sprintf("User root\nBatchMode yes\nKexAlgorithms curve25519-sha256\nIdentityFile \"%s.key\"\nUserKnownHostsFile \"%[1]s/known_hosts\"\n", served)
	for n, node := range l.Nodes {
		config += fmt.Sprintf("Host %s\nHostName 10.5.1.%d\nHostKeyAlias %[1]s\n", node, n+1)
	}
	t.Cleanup(func() { _ = os.Remove(served + ".key") })
	for path, text := range map[string]string{
		served + "/ssh_config": config, served + "/known_hosts": l.Sh(t, "cat "+state+"/known_hosts"), served + ".key": l.Sh(t, "cat "+state+"/secrets/id_ed25519"),
	} {
		if err := os.WriteFile(path, []byte(text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	l.Background(t, "busybox httpd -f -h /run/lab/short-tests -p "+server)
	l.Outer().Eventually(t, "ss -Hltn", server)
	l.Sh(t, "onallnodes 'mkdir -p "+nodeDir+" && cd "+nodeDir+" && fetch -qo - http://"+server+"/tree.tar | tar -xf - --no-same-owner && chmod -R a+rX .'")
	return nodes{tree, len(l.Nodes), []string{
		"CGO_ENABLED=0", "GOOS=freebsd", "GOARCH=amd64", "OUTER_NETWORK=" + l.OuterNetwork(), "NODES=" + strings.Join(l.Nodes, " "),
		"TREE=" + tree, "NODE_DIR=" + nodeDir, "SERVED_DIR=" + served, "SERVED_URL=http://" + server,
	}}
}

// event is a line of `go test -json`.
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

// goTest fails with the output of each test that fails, and logs the counts. It gives the tests that were skipped.
func (n nodes) goTest(t *testing.T, user string, arguments ...string) (skipped []string) {
	run := exec.CommandContext(t.Context(), "go", slices.Concat([]string{
		"test", "-json", "-count", "1", "-p", strconv.Itoa(n.count), "-vet", "off", "-timeout", "30m", "-ldflags", "-s -w",
		"-exec", "sh '" + n.tree + "/lab/shorttests/run-on-node.sh' " + user,
	}, arguments)...)
	run.Dir, run.Env, run.Stderr = n.tree, append(os.Environ(), n.env...), t.Output()
	out, err := run.StdoutPipe()
	if err == nil {
		err = run.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	passed, said := 0, map[string]string{}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		var e event
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil {
			t.Fatalf("%v: %s", err, lines.Text())
		}
		name := strings.TrimSpace(e.Package + " " + e.Test)
		said[name] += e.Output
		switch isTopLevel := e.Test != "" && !strings.Contains(e.Test, "/"); {
		case e.Action == "fail":
			t.Errorf("%s:\n%s", name, said[name])
		case e.Action == "skip" && e.Test != "":
			skipped = append(skipped, name)
		case e.Action == "pass" && isTopLevel:
			passed++
		}
		if (e.Test == "" && e.Action == "pass") || e.Elapsed >= 60 {
			t.Logf("%s took %.0f s", name, e.Elapsed)
		}
	}
	t.Logf("%d tests passed, and %d tests or subtests were skipped", passed, len(skipped))
	if err := run.Wait(); err != nil || passed == 0 {
		t.Errorf("go test: %v\n%s", err, said[""])
	}
	return skipped
}

func TestLongOtherTestsOnFreeBSD(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	pkg := filepath.Join(os.Getenv("FREEBSD_SETS"), "pkg-static")
	n := prepareNodes(t, l, pkg)
	noneSkipped := func(t *testing.T, arguments ...string) {
		if skipped := n.goTest(t, "root", arguments...); len(skipped) > 0 {
			t.Errorf("skipped: %q", skipped)
		}
	}

	t.Run("the short tests, as nobody", func(t *testing.T) {
		all, err := command.RunWith(t.Context(), n.env, "go", "list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}", "muster/...")
		if err != nil {
			t.Fatal(err)
		}
		packages := slices.DeleteFunc(strings.Fields(all), func(name string) bool { return slices.Contains(allSkipped, strings.TrimPrefix(name, "muster/")) })
		n.goTest(t, "nobody", append([]string{"-short", "-skip", onlyComputation}, packages...)...)
	})
	t.Run("the image builder", func(t *testing.T) {
		noneSkipped(t, "./netboot-image", "-run", "^Test(OwnersModesAndLinksSurvive|PackagesBringDependenciesAndAccounts|BasePackagesMakeAnImage)$")
	})
	t.Run("against pkg", func(t *testing.T) {
		if _, err := os.Stat(pkg); err != nil {
			t.Skipf("needs FreeBSD's pkg beside the sets: %v", err)
		}
		noneSkipped(t, "./netboot-image/repository", "./netboot-image/pkgversion", "./netboot-image/vuxml", "-run", "AgreesWithPkg|Layouts|Downloads")
	})
}
