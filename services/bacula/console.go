package bacula

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"muster/internal/command"
	"muster/internal/service"
	"muster/racks"
)

// Director is the site's running Bacula, reached through bconsole.
type Director struct {
	site *racks.Site
	data []service.Data
	jobs []Job
	say  func(format string, args ...any)
}

// Connect fails unless the site has backups. say gets a line of progress now and then.
func Connect(site *racks.Site, data []service.Data, say func(format string, args ...any)) (*Director, error) {
	if !site.Backup.Wanted() {
		return nil, errNoBackups
	}
	return &Director{site, data, jobsOf(site, data), say}, nil
}

var errNoBackups = errors.New("the site has no backups: give [backup] in cluster.toml a directory for volumes, or a changer")

// run has no time limit, unlike command.Run: a tape may take hours.
func run(ctx context.Context, input string, argv ...string) (string, error) {
	if err := command.CheckProgram(argv[0]); err != nil {
		return "", err
	}
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Stdin = strings.NewReader(input)
	out, err := program.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w: %s", argv[0], err, lastLines(string(out)))
	}
	return string(out), err
}

func lastLines(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-6):], "\n\t")
}

func (d *Director) console(ctx context.Context, commands ...string) (string, error) {
	return run(ctx, strings.Join(commands, "\n")+"\n", "bconsole", "-n", "-c", d.site.Platform.BaculaConsoleConfig)
}

// send has no time limit of its own, so its callers run under watch.
func (d *Director) send(ctx context.Context, commands ...string) (string, error) {
	out, err := d.console(ctx, commands...)
	if err != nil {
		return "", d.noAnswer(director, err)
	}
	return out, nil
}

var queued = regexp.MustCompile(`(?m)^Job queued\. JobId=(\d+)`)

// await follows the job that the console's reply names to its end, and fails unless it went well.
func (d *Director) await(ctx context.Context, reply string) (Run, error) {
	match := queued.FindStringSubmatch(reply)
	if match == nil {
		return Run{}, fmt.Errorf("the director started no job: %s", lastLines(reply))
	}
	id, _ := strconv.Atoi(match[1])
	told, retried := "", false
	for pause := 100 * time.Millisecond; ; pause = min(pause*5/4, 10*time.Second) {
		select {
		case <-ctx.Done():
			return Run{}, ctx.Err()
		case <-time.After(pause):
		}
		runs, err := d.runs(ctx, "JobId="+match[1])
		if err != nil || len(runs) != 1 {
			return Run{}, errors.Join(fmt.Errorf("lost track of job %d", id), err)
		}
		if runs[0].Status != running {
			return runs[0], d.outcome(ctx, runs[0])
		}
		if pause < time.Second/4 {
			continue
		}
		switch need := d.need(ctx); {
		case need == "" || need == told:
		case d.site.Backup.Changer != "":
			d.say("the storage daemon is %s", need)
			told = need
		case !retried: // as unblock.sh.tmpl does, which covers neither a restore nor a site that has not been applied
			_, _ = d.send(ctx, "mount storage=muster-sd")
			retried = true
		default: // no operator will mount a disk volume
			_, _ = d.send(ctx, fmt.Sprintf("cancel jobid=%d yes", id))
			return Run{}, fmt.Errorf("job %d was cancelled: the storage daemon is %s; is it missing from %s, or is that disk full or not writable?", id, need, d.site.Backup.Volumes)
		}
	}
}

var blocked = regexp.MustCompile(`Device is BLOCKED (waiting (?:for|to) [^,\n]*)`)

// need says what the storage daemon wants of an operator, if anything.
func (d *Director) need(ctx context.Context) string {
	out, _ := d.send(ctx, "status storage=muster-sd")
	if match := blocked.FindStringSubmatch(out); match != nil {
		return match[1]
	}
	return ""
}
