package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	sge "muster/sge-port"
)

func init() { register(whyCommand) }

func whyCommand() *cobra.Command {
	var asJSON bool
	why := &cobra.Command{
		Use:     "why [JOB...]",
		Short:   "Say in plain words why a job is waiting",
		Long:    "Explain the jobs of these numbers, or all of your waiting jobs. Any user may run it: it asks the scheduler and does not read the site.",
		Example: "  muster why 4211",
		RunE: func(why *cobra.Command, jobs []string) error {
			ids := make([]int, len(jobs))
			for i, job := range jobs {
				if ids[i] = sge.JobNumber(job); ids[i] < 1 {
					return usagef("%q is not a job's number; qstat lists them", job)
				}
			}
			caller, err := sge.Caller(why.Context())
			if err != nil {
				return err
			}
			answers, err := sge.LocalCell().Why(why.Context(), ids, caller)
			if err != nil && len(answers) == 0 {
				return err
			}
			if asJSON {
				return errors.Join(printJSON(answers), err)
			}
			if len(answers) == 0 {
				note("you have no waiting job")
			}
			return errors.Join(printLines(answerLines(answers)), err)
		},
	}
	why.Flags().BoolVar(&asJSON, "json", false, "print an object for each job")
	return why
}

// answerLines blanks control characters, since job names and paths come from other users.
func answerLines(answers []sge.Answer) (lines []string) {
	for _, answer := range answers {
		title := fmt.Sprintf("Job %d (%s)", answer.ID, answer.Name)
		if answer.Task != "" {
			title += ", tasks " + answer.Task
		}
		lines = append(lines, title)
		for _, line := range answer.Text {
			lines = append(lines, "  "+line)
		}
	}
	return blankControls(lines)
}
