package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"muster/internal/service"
	"muster/services"
)

const (
	// MaxNodes is what one Linux bridge can take, with a margin.
	MaxNodes      = 1000
	nodesPerRack  = 32
	maxExtraCards = 4
)

// programs gives the Debian packages of what the lab runs, by program.
func programs() map[string]string {
	all := map[string]string{"nsenter": "util-linux", "ip": "iproute2", "pgrep": "procps", "busybox": "busybox"}
	for _, definition := range services.All {
		maps.Copy(all, definition.LabNeeds)
	}
	return all
}

// Options say what lab to make.
type Options struct {
	Nodes      int
	Binary     string    // the muster that the lab runs
	Settings   string    // more tables for the lab's cluster.toml
	Progress   io.Writer // gets a line for each step
	Owner      *os.File  // if set, the lab ends when the other end of this pipe is closed
	Wired      bool      // gives each node a BMC
	ExtraCards int       // of each machine, on a second switch
	FreeBSD    FreeBSD
	Empty      bool // makes only the switch, for a test that brings its own head
}

func (o Options) say(format string, args ...any) {
	_, _ = fmt.Fprintf(o.Progress, "lab: "+format+"\n", args...)
}

// Usable says why this machine cannot run a lab, if it cannot.
func Usable() error {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		return errors.New("the lab needs root on Linux")
	}
	var missing []string
	for program, packages := range programs() {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, packages)
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		return fmt.Errorf("the lab needs these Debian packages: %s", strings.Join(missing, " "))
	}
	return nil
}

// Up makes the lab and returns when its nodes are ready. If it fails, it leaves nothing.
func (l Lab) Up(ctx context.Context, options Options) (err error) {
	if options.Nodes < 0 || options.Nodes > MaxNodes {
		return fmt.Errorf("a lab has from 0 to %d nodes", MaxNodes)
	}
	if options.ExtraCards < 0 || options.ExtraCards > maxExtraCards {
		return fmt.Errorf("a machine has from 0 to %d extra cards", maxExtraCards)
	}
	if err := Usable(); err != nil {
		return err
	}
	if _, up := l.outerProcess(); up && l.has("up") {
		return errors.New("a lab is up already: run `muster lab down` first")
	}
	if err := l.Down(ctx); err != nil {
		return err
	}
	defer func() {
		if err != nil && os.Getenv("MUSTER_LAB_KEEP") == "" {
			err = errors.Join(err, l.Down(context.WithoutCancel(ctx)))
		}
	}()
	syscall.Umask(0o022) // the lab's daemons run as users of their own
	if err := l.install(options.Binary); err != nil {
		return err
	}
	if err := l.startOuter(ctx, options.Owner); err != nil {
		return err
	}
	if err := os.WriteFile(l.path("extra-cards"), fmt.Appendln(nil, options.ExtraCards), 0o644); err != nil {
		return err
	}
	if options.Empty {
		return os.WriteFile(l.path("kind"), []byte(Namespace), 0o644)
	}
	kind, err := l.setUpHead(ctx, options)
	if err != nil {
		return err
	}
	if _, err := l.muster(ctx, "apply"); err != nil {
		return err
	}
	if err := l.pauseRounds(ctx, options); err != nil {
		return err
	}
	options.say("booting %d nodes", options.Nodes)
	if err := os.WriteFile(l.path("kind"), []byte(kind), 0o644); err != nil {
		return err
	}
	for n := 1; n <= options.Nodes; n++ {
		if err := l.Plug(ctx, NodeMAC(n)); err != nil {
			return err
		}
	}
	if options.Wired && l.headCanWire() {
		if err := l.Wire(ctx, false); err != nil {
			return err
		}
	}
	if err := l.AwaitNodes(ctx); err != nil {
		return err
	}
	return os.WriteFile(l.path("up"), nil, 0o644)
}

// pauseRounds keeps Nagios from missing the automatic steps, on a head that has no cron.
func (l Lab) pauseRounds(ctx context.Context, options Options) error {
	if options.FreeBSD.HeadBinary != "" {
		return nil
	}
	// An earlier release, or a site with no scheduler, has no such steps.
	const pause = `[ ! -e "$0" ] || muster auto pause --reason "the lab's head runs no cron: try muster auto run --every 10s"`
	_, err := output(l.OnHead(ctx, "root", "sh", "-c", pause, l.HeadPlatform().AutoFile))
	return err
}

// setUpHead starts the head, and gives it all that its first apply needs. It gives the nodes' kind.
func (l Lab) setUpHead(ctx context.Context, options Options) (string, error) {
	if options.FreeBSD.HeadBinary != "" {
		return l.setUpFreeBSDHead(ctx, options)
	}
	options.say("starting the head")
	if err := errors.Join(l.startHead(ctx), ctx.Err()); err != nil {
		return "", err
	}
	if err := l.writeSite(ctx, options); err != nil {
		return "", err
	}
	return l.prepareNodes(ctx, options)
}

func (l Lab) writeSite(ctx context.Context, options Options) error {
	if _, err := l.muster(ctx, "init", "--name", "lab", "--network", Network, "--head", HeadAddress, "--pool", Pool); err != nil {
		return err
	}
	settings := fmt.Sprintf("\n[users.%s]\nuid = 5000\n\n%s\n", DemoUser, options.Settings)
	if _, err := output(l.OnHead(ctx, "root", "sh", "-c", `printf %s "$0" >>"$1/cluster.toml"`, settings, l.HeadPlatform().SiteDir)); err != nil || options.Nodes == 0 {
		return err
	}
	nodes := "mac,rack,unit,cores\n"
	for i := range options.Nodes {
		nodes += fmt.Sprintf("%s,%d,%d,2\n", NodeMAC(i+1), i/nodesPerRack+1, i%nodesPerRack+1)
	}
	_, err := output(l.OnHead(ctx, "root", "sh", "-c", `printf %s "$0" | muster node import --no-apply -`, nodes))
	return err
}

// AwaitNodes waits until the nodes of the sets, or all, answer ssh, take jobs and report to Ganglia.
func (l Lab) AwaitNodes(ctx context.Context, sets ...string) error {
	limit, unready := l.readiness()
	err := service.Await(ctx, limit, func(ctx context.Context) error {
		late, err := l.muster(ctx, append([]string{"nodes", "--fold", "--state", unready}, sets...)...)
		if err == nil && late != "" {
			return fmt.Errorf("not ready after %s: %s", limit.Round(time.Second), strings.TrimSpace(late))
		}
		return err
	})
	if err != nil {
		screen, _ := l.muster(ctx, "status")
		return fmt.Errorf("%w\n%s", err, screen)
	}
	return nil
}
