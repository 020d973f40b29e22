package bacula

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// OfflineVolumes reads volumes with Bacula's stand-alone tools, which need no daemon, catalog or site.
type OfflineVolumes struct {
	Source string // a directory of volumes, or a tape drive
	Tape   string // the label of the tape in the drive
	Work   string // an empty directory of the caller's

	head              session // what FindHead picked
	skippedAttributes bool    // ExtractHead met ACLs or extended attributes
}

const offlineConfig = `Storage { Name = volumes; WorkingDirectory = "%[1]s"; Pid Directory = "%[1]s" }
Director { Name = volumes; Password = "unused" }
Device { Name = volumes; Archive Device = "%[2]s"; Media Type = Any; Automatic Mount = yes; Random Access = %[3]s }
`

// session is one job on a volume.
type session struct{ volume, job, id, time string }

// bootstrap selects the session's records, in the form of Bacula's bootstrap files.
func (s session) bootstrap() string {
	return fmt.Sprintf("Volume=\"%s\"\nVolSessionId=%s\nVolSessionTime=%s\n", s.volume, s.id, s.time)
}

var jobEdge = regexp.MustCompile(`(Begin|End) Job Session Record:.*SessId=(\d+) SessTime=(\d+).*\n\s*(.*)`)

func (v *OfflineVolumes) config() string    { return filepath.Join(v.Work, "bacula-sd.conf") }
func (v *OfflineVolumes) bootstrap() string { return filepath.Join(v.Work, "head.bsr") }

func (v *OfflineVolumes) volumes() (names []string, err error) {
	if v.Tape != "" {
		return []string{v.Tape}, nil
	}
	entries, err := os.ReadDir(v.Source)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), HeadJob+".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// FindHead picks the newest backup of the head that ran to its end, and gives its name.
// A recycled volume keeps its first name, so each is read.
func (v *OfflineVolumes) FindHead(ctx context.Context, say func(format string, args ...any)) (string, error) {
	random := "no"
	if info, err := os.Stat(v.Source); err != nil {
		return "", err
	} else if info.IsDir() {
		random = "yes"
	} else if v.Tape == "" {
		return "", fmt.Errorf("%s is not a directory of volumes; for a tape drive, name the tape with --tape", v.Source)
	}
	volumes, err := v.volumes()
	if err == nil {
		err = os.WriteFile(v.config(), fmt.Appendf(nil, offlineConfig, escapeQuotes.Replace(v.Work), escapeQuotes.Replace(v.Source), random), 0o600)
	}
	if err != nil {
		return "", err
	}
	var complete []session
	for _, volume := range volumes {
		listing, err := run(ctx, "", "bls", "-j", "-c", v.config(), "-V", volume, "volumes")
		if errors.Is(err, exec.ErrNotFound) {
			return "", err
		}
		found := completeSessions(volume, listing)
		complete = append(complete, found...)
		if len(found) == 0 {
			say("%s holds no complete backup of the head:\n\t%s", volume, lastLines(listing))
		}
	}
	if len(complete) == 0 {
		return "", fmt.Errorf("%s has no complete backup of the head", v.Source)
	}
	// A job's name ends in the time at which it began.
	newest := slices.MaxFunc(complete, func(a, b session) int { return strings.Compare(a.job, b.job) })
	v.head = newest
	return newest.job, os.WriteFile(v.bootstrap(), []byte(newest.bootstrap()), 0o600)
}

func completeSessions(volume, listing string) (complete []session) {
	names := map[string]string{}
	for _, match := range jobEdge.FindAllStringSubmatch(listing, -1) {
		key, rest := match[2]+"/"+match[3], match[4]
		if name, named := strings.CutPrefix(rest, "Job="+HeadJob+"."); match[1] == "Begin" && named {
			names[key] = HeadJob + "." + strings.Fields(name)[0]
		} else if match[1] == "End" && names[key] != "" && strings.Contains(rest, "Status=T") {
			complete = append(complete, session{volume, names[key], match[2], match[3]})
		}
	}
	return complete
}

// ExtractHead writes the files of the backup that FindHead picked under dest.
func (v *OfflineVolumes) ExtractHead(ctx context.Context, dest string) error {
	out, err := run(ctx, "", "bextract", "-c", v.config(), "-b", v.bootstrap(), "volumes", dest)
	if err != nil {
		return err
	}
	for _, fault := range extractFault.FindAllString(out, -1) {
		if !attributeStream.MatchString(fault) {
			return fmt.Errorf("bextract: %s", fault)
		}
		v.skippedAttributes = true
	}
	return nil
}

// bextract does not know ACLs and extended attributes. Bacula 9 gives their streams' numbers, and 15 their names.
var attributeStream = regexp.MustCompile(`(Unknown|Unexpected) stream="?(1\d{3}|[^"]* (ACL|Extended) attribs)"? ignored`)

// bextract goes on after an error, and exits with 0.
var extractFault = regexp.MustCompile(`(?m)^.* JobId 0: (Fatal error|Error): .*$`)
