package main

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/audit"
	"muster/racks"
)

type auditFlags struct {
	vuxml         string
	asJSON, check bool
	probe         probeFlag
}

func imageAuditCommand() *cobra.Command {
	var flags auditFlags
	command := &cobra.Command{
		Use:   "audit [NAME...]",
		Short: "List the known security holes in images, and the nodes that run them",
		Long: `Check the base system, kernel and packages of images against VuXML, FreeBSD's list of known security holes.
With no NAME, check every image that a node runs or is set to boot.
VuXML is downloaded from audit.vuxml in cluster.toml, by default FreeBSD's server; if that fails, the last copy is used.
The exit status is 1 if there is a hole, if an image cannot be audited, or if VuXML is missing or old. A file given with --vuxml may be old.
On a machine that is not the site's head it does not ask what the nodes run, unless given --probe.`,
		Example:           "  muster image audit\n  muster image audit 15.1-b --vuxml vuln.xml.xz",
		ValidArgsFunction: completeImages,
		RunE: func(command *cobra.Command, names []string) error {
			if command.Flags().Changed("vuxml") && flags.vuxml == "" {
				return usagef("--vuxml needs a file")
			}
			return flags.run(command.Context(), names)
		},
	}
	command.Flags().StringVar(&flags.vuxml, "vuxml", "", "read this `FILE`, plain or packed with xz, and download nothing")
	command.Flags().BoolVar(&flags.asJSON, "json", false, "print JSON")
	command.Flags().BoolVar(&flags.check, "check", false, "print one line, and download only every few hours; Nagios runs this")
	command.MarkFlagsMutuallyExclusive("json", "check")
	flags.probe.addTo(command)
	return command
}

func (f auditFlags) run(ctx context.Context, names []string) error {
	site, store, err := loadStore()
	if err != nil {
		return err
	}
	for _, name := range names {
		if _, err := store.Get(name); err != nil {
			return err
		}
	}
	source, err := f.source(ctx, site)
	if err != nil {
		return err
	}
	var running map[string]string
	askErr := f.probe.check(site)
	if askErr == nil {
		running, askErr = audit.AskRunning(ctx, site)
	}
	report := audit.Run(site, source, running, names)
	switch {
	case f.check:
		// Nagios takes what follows a bar for figures.
		err = printLines(blankControls([]string{strings.ReplaceAll(report.Summary(), "|", " ")}))
	case f.asJSON:
		err = printJSON(report)
	default:
		err = printAudit(report, askErr)
	}
	// A file that the admin names may be old on purpose.
	if err == nil && (!report.Clean() || source.Stale != "" && (f.vuxml == "" || f.check)) {
		return exitStatus(exitFailed)
	}
	return err
}

func (f auditFlags) source(ctx context.Context, site *racks.Site) (audit.Source, error) {
	if f.vuxml != "" {
		return audit.ReadFile(site, f.vuxml)
	}
	return audit.Load(ctx, site, f.check)
}

func printAudit(report audit.Report, askErr error) error {
	var lines []string
	for _, image := range report.Images {
		if lines != nil {
			lines = append(lines, "")
		}
		lines = append(lines, image.Verdict())
		for _, hole := range image.Holes {
			lines = append(lines, "  "+hole.Package+"-"+hole.Version+": "+hole.Topic)
			facts := slices.Concat(hole.Advisories, hole.CVEs)
			if hole.FixedIn != "" {
				facts = slices.Insert(facts, 0, "fixed in "+hole.FixedIn)
			}
			if len(facts) > 0 {
				lines = append(lines, "    "+strings.Join(facts, ", "))
			}
			lines = append(lines, "    "+hole.URL)
		}
	}
	err := printLines(blankControls(lines))
	notes := []string{report.VuXML.RefreshError, cmp.Or(report.VuXML.Stale, "VuXML is from "+report.VuXML.LastChange)}
	if len(report.Images) == 0 {
		notes = append(notes, "no node has an image; name one to audit it")
	}
	if askErr != nil {
		notes = append(notes, askErr.Error())
	} else if report.Unheard != "" {
		notes = append(notes, "these nodes are off, or do not say what they run: "+report.Unheard)
	}
	for _, text := range blankControls(notes) {
		if text != "" {
			note("%s", text)
		}
	}
	return err
}
