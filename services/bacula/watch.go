package bacula

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"muster/internal/platform"
	"muster/internal/service"
)

// A command gives up within the sum of these, which is under 15 s.
const (
	probePause   = 2 * time.Second
	probeLimit   = 9 * time.Second
	recheckLimit = 2 * time.Second
)

// slowProbe is far more than a probe takes, unless the head is overloaded.
const slowProbe = time.Second

// stretched lengthens a time by as much as the last probe was slow. An overloaded head would
// otherwise spend its time on probes, and give up on a daemon that is no slower than the rest.
func stretched(usual, lastProbe time.Duration) time.Duration {
	return time.Duration(float64(usual) * max(1, float64(lastProbe)/float64(slowProbe)))
}

// daemon is one of Bacula's three.
type daemon struct {
	name    string
	service func(platform.Platform) platform.Daemon
	// question is a console command that it answers however busy it is: it takes no lock on the catalog or a device.
	// The client has none, since the director of Bacula 15 notes each contact with it in the catalog.
	question string
	// kind is the director's word for it.
	kind string
}

var (
	director = daemon{"director (bacula-dir)", func(p platform.Platform) platform.Daemon { return p.BaculaDirector }, "version", "Director"}
	storage  = daemon{"storage daemon (bacula-sd)", func(p platform.Platform) platform.Daemon { return p.BaculaStorage }, ".status storage=muster-sd header", "Storage"}
	client   = daemon{"client (bacula-fd)", func(p platform.Platform) platform.Daemon { return p.BaculaClient }, "", "Client"}
)

// watch does work for as long as the director and the other daemons answer. Work itself has no time limit:
// a healthy job may take days, and hold up a query of the catalog for minutes.
func (d *Director) watch(ctx context.Context, work func(context.Context) error, others ...daemon) error {
	// Asking first keeps a job from being queued behind a hung daemon.
	began := time.Now()
	if err := d.probe(ctx, others, 0); err != nil {
		return err
	}
	last := time.Since(began)
	working, stop := context.WithCancel(ctx)
	defer stop()
	silence := make(chan error, 1)
	go func() {
		defer close(silence)
		for {
			select {
			case <-working.Done():
				return
			case <-time.After(stretched(probePause, last)):
			}
			began := time.Now()
			if err := d.probe(working, others, last); err != nil && working.Err() == nil {
				silence <- err
				stop()
				return
			}
			last = time.Since(began)
		}
	}()
	err := work(working)
	stop()
	if cause := <-silence; cause != nil && err != nil {
		return fmt.Errorf("%w\nA job that had begun is not cancelled, and may still end once the daemon answers", cause)
	}
	return err
}

// refusal is Bacula 9's words, or the code that 15 puts before an error.
var refusal = regexp.MustCompile(`Failed to connect to|\[[DFS]E\d{4}\]`)

// probe fails, and names the daemon, unless the director and the others answer. last is how long the probe before it took.
func (d *Director) probe(ctx context.Context, others []daemon, last time.Duration) error {
	if i := slices.IndexFunc(others, func(other daemon) bool { return other.question == "" }); i >= 0 {
		if err := pingClient(ctx); err != nil {
			return cmp.Or(ctx.Err(), d.noAnswer(client, err))
		}
		others = slices.Delete(slices.Clone(others), i, i+1)
	}
	ask := func(limit time.Duration, daemons ...daemon) (string, error) {
		ctx, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		var questions []string
		for _, asked := range daemons {
			questions = append(questions, asked.question)
		}
		out, err := d.console(ctx, questions...)
		if err != nil && ctx.Err() != nil {
			err = fmt.Errorf("nothing came in %s", limit)
		}
		return out, err
	}
	out, err := ask(stretched(probeLimit, last).Round(time.Second), append([]daemon{director}, others...)...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, exec.ErrNotFound) {
		return err
	}
	for reply := range strings.SplitSeq(out, "Connecting to ") {
		for _, other := range others {
			if strings.HasPrefix(reply, other.kind) && refusal.MatchString(reply) {
				return d.noAnswer(other, errors.New("the director cannot connect to it"))
			}
		}
	}
	if err == nil {
		return nil
	}
	// The daemon that was asked last is the silent one, unless the director stopped while it asked.
	for _, other := range slices.Backward(others) {
		if strings.Contains(out, "Connecting to "+other.kind) {
			if _, again := ask(stretched(recheckLimit, last), director); again == nil {
				return d.noAnswer(other, err)
			}
			break
		}
	}
	return d.noAnswer(director, err)
}

// pingClient sends the one request that needs no login: its length in four bytes, then its text.
func pingClient(ctx context.Context) error {
	err := service.Answers("bacula-fd", "tcp", netip.MustParseAddrPort("127.0.0.1:9102"), []byte("\x00\x00\x00\x04Ping"))(ctx)
	if errors.Is(err, service.ErrHung) {
		return fmt.Errorf("nothing came in %s", service.SilenceLimit)
	}
	return err
}

func (d *Director) noAnswer(silent daemon, cause error) error {
	system := d.site.Platform
	restart := strings.Join(system.Control("restart", system.BaculaName(silent.service(system))), " ")
	return fmt.Errorf("no answer from Bacula's %s: %w\n`muster apply` starts it if it is down, and `%s` if it hangs\n%s",
		silent.name, cause, restart, lastGoodBackups(d.site))
}
