package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	sge "muster/sge-port"
	"muster/sge-port/story"
)

func init() { register(jobCommand) }

func jobCommand() *cobra.Command {
	var asJSON bool
	job := &cobra.Command{
		Use:   "job JOB[.TASK]",
		Short: "Tell the story of a waiting, running or finished job",
		Long: `Say where the job ran, how its time and memory compare with what it asked for, where its output is, how it ended and what to try next.
Any user may run it. Its paths are shown only to its owner and root, and its last lines only to its owner.`,
		Example: "  muster job 4211\n  muster job 4212.17",
		Args:    cobra.ExactArgs(1),
		RunE: func(job *cobra.Command, args []string) error {
			id, task, err := story.ParseNumber(args[0])
			if err != nil {
				return usagef("%v; qstat lists them", err)
			}
			caller, callerErr := sge.Caller(job.Context())
			told, err := story.Local().Story(job.Context(), id, task)
			if err := errors.Join(callerErr, err); err != nil {
				return err
			}
			switch caller {
			case told.Owner:
				told.ReadOutput()
			case "root": // it reads no file by a path that a user chose
			default:
				told = told.Public()
			}
			for _, warning := range told.Warnings {
				note("warning: %s", warning)
			}
			if asJSON {
				return printJSON(told)
			}
			return printLines(storyLines(told))
		},
	}
	job.Flags().BoolVar(&asJSON, "json", false, "print one object")
	return job
}

func storyLines(told story.Story) []string {
	lines := []string{fmt.Sprintf("Job %s (%s): %s", told.Number(), told.Name, told.Status())}
	section := func(title string, text []string) {
		if len(text) > 0 && title != "" {
			lines = append(lines, "", title)
		}
		for _, line := range text {
			lines = append(lines, "  "+line)
		}
	}
	section("", told.Text)
	lines = append(lines, "")
	for _, fact := range told.Facts() {
		lines = append(lines, fmt.Sprintf("  %-13s %s", fact.Label, fact.Value))
	}
	section("The scheduler says:", told.Messages)
	section("Its last lines:", told.LastLines)
	section("What to try:", told.Next)
	return blankControls(lines)
}
