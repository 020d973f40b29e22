package bacula

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"muster/internal/state"
)

// maxPath keeps a command within the line that bconsole reads at once.
const maxPath = 900

// Restore brings back files and directories, with their whole paths, under dest.
// They come as they were at the last backup, or at the last one before a time that is not zero.
func (d *Director) Restore(ctx context.Context, paths []string, dest string, before time.Time) error {
	jobs := d.jobs
	for _, path := range append([]string{dest}, paths...) {
		if !nameable(path) {
			return fmt.Errorf("%q is too long for Bacula's console, or has a control character: name a directory above it", path)
		}
	}
	var roots []string
	for _, job := range jobs {
		roots = append(roots, job.Roots...)
	}
	for _, path := range paths {
		if !slices.ContainsFunc(jobs, func(job Job) bool { return len(job.share(path)) > 0 }) {
			return fmt.Errorf("%s is not backed up; the backups cover %s", path, strings.Join(outermost(roots), ", "))
		}
	}
	return d.watch(ctx, func(ctx context.Context) error { return d.restoreFromEachJob(ctx, paths, dest, before) }, storage, client)
}

func (d *Director) restoreFromEachJob(ctx context.Context, paths []string, dest string, before time.Time) error {
	var missing []string
	otherNames := d.otherNamesOfSecrets(paths)
	paths = slices.AppendSeq(slices.Clone(paths), maps.Keys(otherNames))
	for _, job := range d.jobs {
		var wanted []string
		for _, path := range paths {
			wanted = append(wanted, job.share(path)...)
		}
		absent, err := d.restore(ctx, job, outermost(wanted), dest, before)
		missing = append(missing, absent...)
		if err != nil {
			return err
		}
	}
	d.warnOfPlainFileSystem(dest)
	for name, other := range otherNames {
		if !slices.Contains(missing, name) || !slices.Contains(missing, other) {
			missing = slices.DeleteFunc(missing, func(path string) bool { return path == name || path == other })
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the backup does not have %s; --before reaches what was deleted earlier", strings.Join(missing, ", "))
	}
	return nil
}

// otherNamesOfSecrets pairs the private paths with those of the paths that lead to them through STATE/secrets.
// A backup has the one or the other, by where the secrets were at its time.
func (d *Director) otherNamesOfSecrets(paths []string) map[string]string {
	at, pairs := d.site.State, map[string]string{}
	for _, path := range paths {
		if at.Private != at.Dir && state.Within(path, at.SecretsLink()) {
			pairs[at.Secrets(strings.TrimPrefix(path, at.SecretsLink()))] = path
		}
	}
	return pairs
}

func nameable(path string) bool {
	return len(literal(path)) <= maxPath && !strings.ContainsFunc(path, unicode.IsControl)
}

var escapeWildcards = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`)

// literal writes a name for the console's cd and mark, which take patterns.
func literal(name string) string {
	return `"` + escapeQuotes.Replace(escapeWildcards.Replace(name)) + `"`
}

var treeReply = regexp.MustCompile(`(?m)^(?:Invalid path given|(No|[\d,]+) files? marked)\.$`)

// restore gives the paths that the job's backup lacks, and restores the others.
func (d *Director) restore(ctx context.Context, job Job, paths []string, dest string, before time.Time) (missing []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	when := "current"
	if !before.IsZero() {
		when = `before="` + before.Local().Format(time.DateTime) + `"`
	}
	choose := func(paths []string, last string) (string, error) {
		commands := []string{fmt.Sprintf(`restore client=muster-fd fileset=%s where="%s" %s select yes`, job.Name, escapeQuotes.Replace(dest), when)}
		for _, path := range paths {
			commands = append(commands, "cd "+literal(filepath.Dir(path)), "mark "+literal(filepath.Base(path)))
		}
		return d.send(ctx, append(commands, last)...)
	}
	// A trial comes first: after a cd that fails, mark takes a file of the same name in another directory.
	reply, err := choose(paths, "quit")
	if err != nil {
		return nil, err
	}
	if !strings.Contains(reply, "entering file selection mode") {
		return nil, fmt.Errorf("there is no backup of %s to restore from: see `muster backup list`", job.Name)
	}
	present, missing := sortByReply(paths, reply)
	if len(present) == 0 {
		return missing, nil
	}
	if reply, err = choose(present, "done"); err == nil {
		_, err = d.await(ctx, reply)
	}
	return missing, err
}

func sortByReply(paths []string, reply string) (present, missing []string) {
	lost := false
	for _, match := range treeReply.FindAllStringSubmatch(reply, -1) {
		if match[1] == "" {
			lost = true
			continue
		}
		if lost || match[1] == "No" {
			missing = append(missing, paths[0])
		} else {
			present = append(present, paths[0])
		}
		paths, lost = paths[1:], false
	}
	return present, append(missing, paths...)
}
