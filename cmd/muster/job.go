package main

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/spf13/cobra"

	sge "muster/sge-port"
	"muster/sge-port/story"
)

func init() { register(jobCommand) }

// jobAndTask also takes an array as qsub -terse prints it, 7.1-10:1, for the whole array.
var jobAndTask = regexp.MustCompile(`^0*([1-9][0-9]{0,9})(?:\.0*([1-9][0-9]{0,9})|\.[0-9]+-[0-9]+:[0-9]+)?$`)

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
			match := jobAndTask.FindStringSubmatch(args[0])
			if match == nil {
				return usagef("%q is not a job's number, such as 4211, or 4212.17 for a task; qstat lists them", args[0])
			}
			id, _ := strconv.Atoi(match[1])
			task, _ := strconv.Atoi(match[2])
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
