package sge

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state"
	"muster/racks"
)

var (
	securityLine = regexp.MustCompile(`(?mi)^(security_mode[ \t]+)(none|munge)[ \t]*$`)
	listenerLine = regexp.MustCompile(`(?m)^(listener_threads[ \t]+).*$`)
)

// securityMode is the security_mode that the site asks for.
func securityMode(site *racks.Site) string {
	if site.Munge {
		return "munge"
	}
	return "none"
}

// saysMunge reads a bootstrap file, or scheduler.txt.
func saysMunge(text []byte) bool {
	line := securityLine.FindSubmatch(text)
	return line != nil && bytes.EqualFold(line[2], []byte("munge"))
}

func bootstrapFile(site *racks.Site) string {
	return filepath.Join(site.Platform.SGECommon, "bootstrap")
}

// ChecksUsers says whether the head's cell is set to demand MUNGE.
func ChecksUsers(site *racks.Site) bool {
	text, _ := os.ReadFile(bootstrapFile(site))
	return saysMunge(text)
}

// HasUnpatchedQmaster says that the site checks its users, with a qmaster that lacks our port's checks.
// Without MUNGE there is nothing to make up for, as any user can be a manager.
func HasUnpatchedQmaster(site *racks.Site) bool {
	return site.Munge && site.Platform.SGEDefaults != ""
}

// securityFiles have Debian's qmaster clear the memory that it allocates. It carries out a request
// that failed authentication, for whichever user an earlier request left in that memory.
func securityFiles(site *racks.Site) []service.File {
	if !HasUnpatchedQmaster(site) {
		return nil
	}
	// Only for qmaster: `qsub -V` would pass the setting on to jobs.
	const clearMemory = "case $0 in *sge_qmaster) export MALLOC_CONF=zero:true ;; esac\n"
	return []service.File{{Path: site.Platform.SGEDefaults, Data: []byte(clearMemory), Share: service.LastBlock, OnChange: service.Restart}}
}

// setSecurityMode edits the cell's bootstrap file, which qmaster reads as it starts.
func setSecurityMode(ctx context.Context, site *racks.Site) error {
	text, err := os.ReadFile(bootstrapFile(site))
	if errors.Is(err, fs.ErrNotExist) { // FreeBSD's rc script makes the rest of the cell around it
		text, err = os.ReadFile(filepath.Join(site.Platform.SGERoot, "util/resources/bootstrap"))
	}
	if err != nil || saysMunge(text) == site.Munge {
		return err
	}
	if site.Munge {
		if err := service.MungeAnswers(ctx); err != nil {
			return fmt.Errorf("munged does not answer, so qmaster is left as it is: %w", err)
		}
		// The listeners share one MUNGE context with no lock, so two refusals at once could free its message twice.
		text = listenerLine.ReplaceAll(text, []byte("${1}1"))
	}
	return state.ReplaceFile(bootstrapFile(site), securityLine.ReplaceAll(text, []byte("${1}"+securityMode(site))), 0o644)
}

// CheckMunge refuses to switch MUNGE on while the head or a running node could not follow.
func CheckMunge(ctx context.Context, site *racks.Site) error {
	if !site.Munge || !site.Services.Scheduler || ChecksUsers(site) {
		return nil
	}
	const cause = racks.SettingsFile + " says munge = true, but "
	if err := command.CheckProgram("munged"); err != nil {
		return fmt.Errorf(cause+"%w", err)
	}
	if service.PredatesMunge("/usr/local/etc/rc.d/sge_execd") {
		return errors.New(cause + "the head's Grid Engine was built without MUNGE: install the current gridengine package")
	}
	if saved, _ := os.ReadFile(site.State.SchedulerDescription()); len(saved) == 0 || saysMunge(saved) {
		return nil // no node has joined without MUNGE, or an apply that was cut short has asked already
	}
	readings, err := CellOf(site).Readings(ctx)
	if err != nil {
		return fmt.Errorf("%sit is not known which images the nodes run; switch it on once qmaster answers: %w", cause, err)
	}
	var behind []*racks.Node
	for _, node := range site.Nodes {
		if image := readings[node.Name].Image; image != "" && service.CheckImageMunge(site, image) != nil {
			behind = append(behind, node)
		}
	}
	if len(behind) > 0 {
		return fmt.Errorf("%sthese nodes still run an image without MUNGE: %s; switch it on after `muster upgrade`", cause, racks.Fold(behind))
	}
	return nil
}
