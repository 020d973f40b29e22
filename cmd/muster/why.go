package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/racks"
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
				number, _, _ := strings.Cut(job, ".") // qsub -terse gives an array as 7.1-10:1
				if ids[i], _ = strconv.Atoi(number); ids[i] < 1 {
					return usagef("%q is not a job's number; qstat lists them", job)
				}
			}
			// os/user would not know an account from NIS.
			me, err := command.Run(why.Context(), "id", "-un")
			if err != nil {
				return err
			}
			cell := sge.CellOf(&racks.Site{Platform: platform.This()})
			answers, err := cell.Why(why.Context(), ids, strings.TrimSpace(me))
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

// answerLines keeps other people's job names and paths from steering the terminal.
func answerLines(answers []sge.Answer) (lines []string) {
	for _, answer := range answers {
		title := fmt.Sprintf("Job %d (%s)", answer.ID, answer.Name)
		if answer.Task != "" {
			title += ", tasks " + answer.Task
		}
		lines = append(lines, strings.Map(blankControl, title))
		for _, line := range answer.Text {
			lines = append(lines, "  "+strings.Map(blankControl, line))
		}
	}
	return lines
}
