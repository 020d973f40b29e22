package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"muster/sge-port/accounting"
	"muster/sge-port/units"
	"muster/sge-port/usage"
)

func init() { register(usageCommand) }

type usageOptions struct {
	month, from, to, by string
	query               usage.Query
	files               []string
	asCSV, asJSON       bool
}

func usageCommand() *cobra.Command {
	var options usageOptions
	command := &cobra.Command{
		Use:   "usage",
		Short: "Add up core-hours, waits and efficiency by user, project or queue",
		Long: `Report on the jobs that have ended, and that started in this month or in the given one or range, as qacct -b and -e pick them.
It reads the accounting file and its rotated copies, and skips damaged lines with a warning. Any user may run it.`,
		Example: "  muster usage\n  muster usage --month 2027-03 --by project --csv\n  muster usage --from 2027-01-01 --to 2027-06-30 --user ada --by queue",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return options.run() },
	}
	options.addRangeFlags(command)
	flags := command.Flags()
	flags.StringVar(&options.by, "by", "user", "a row for each user, project or queue")
	flags.StringVar(&options.query.Owner, "user", "", "only the jobs of this `USER`")
	flags.StringVar(&options.query.Project, "project", "", "only the jobs of this `PROJECT`")
	flags.StringArrayVar(&options.files, "file", nil, "read this accounting `FILE` in place of the cell's; may be repeated")
	flags.BoolVar(&options.asCSV, "csv", false, "print CSV")
	flags.BoolVar(&options.asJSON, "json", false, "print one object")
	command.MarkFlagsMutuallyExclusive("csv", "json")
	return command
}

func (o *usageOptions) addRangeFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.month, "month", "", "the month, as `YYYY-MM` (default this one)")
	flags.StringVar(&o.from, "from", "", "the first `DATE`, as YYYY-MM-DD")
	flags.StringVar(&o.to, "to", "", "the last `DATE`, which is included")
	command.MarkFlagsMutuallyExclusive("month", "from")
	command.MarkFlagsMutuallyExclusive("month", "to")
}

func (o usageOptions) run() error {
	if usage.Groupings[o.by] == nil {
		return usagef("--by %q is not user, project or queue", o.by)
	}
	if err := o.setRange(); err != nil {
		return err
	}
	files, err := accounting.Here().Files(o.files)
	if err != nil {
		return err
	}
	// What is kept of each record has no pointers, so collecting often is cheap, and nearly halves the peak.
	debug.SetGCPercent(25)
	report := usage.Summarize(files, o.query, o.by)
	for _, warning := range blankControls(report.Warnings) {
		note("warning: %s", warning)
	}
	switch {
	case o.asCSV:
		return report.WriteCSV(os.Stdout)
	case o.asJSON:
		return printJSON(report)
	}
	note("jobs that have ended, and that started %s", describeRange(o.query))
	return printTable(usageRows(report))
}

func (o *usageOptions) setRange() error {
	if o.from == "" && o.to == "" {
		month, err := time.ParseInLocation("2006-1", cmp.Or(o.month, time.Now().Format("2006-01")), time.Local)
		if err != nil {
			return usagef("--month %q is not a month such as 2027-03", o.month)
		}
		o.query.From, o.query.To = month, usage.Month.Start(month, 1)
		return nil
	}
	day := func(flag, text string, after int) (time.Time, error) {
		date, err := time.ParseInLocation("2006-1-2", text, time.Local)
		if text == "" {
			return time.Time{}, nil
		} else if err != nil {
			return date, usagef("--%s %q is not a date such as 2027-03-31", flag, text)
		}
		return usage.Day.Start(date, after), nil
	}
	from, fromErr := day("from", o.from, 0)
	to, toErr := day("to", o.to, 1)
	if o.query.From, o.query.To = from, to; !to.IsZero() && !from.Before(to) {
		return usagef("--from %s is after --to %s", o.from, o.to)
	}
	return cmp.Or(fromErr, toErr)
}

func describeRange(query usage.Query) string {
	first, last := query.From.Format(time.DateOnly), query.To.Add(-time.Second).Format(time.DateOnly)
	switch {
	case query.From.IsZero():
		return "on or before " + last
	case query.To.IsZero():
		return "on or after " + first
	}
	return "from " + first + " to " + last
}

func usageRows(report usage.Report) [][]string {
	rows := [][]string{{strings.ToUpper(report.By), "JOBS", "FAILED", "CORE-HOURS", "CPU-HOURS", "EFFICIENCY", "MEDIAN WAIT", "LONGEST WAIT"}}
	report.Total.Name = "(total)"
	for _, row := range append(report.Rows, report.Total) {
		rows = append(rows, []string{
			row.Name, strconv.Itoa(row.Jobs), strconv.Itoa(row.Failed), fmt.Sprintf("%.2f", row.CoreHours), fmt.Sprintf("%.2f", row.CPUHours),
			fmt.Sprintf("%.0f%%", 100*row.Efficiency), units.Clock(time.Duration(row.MedianWait) * time.Second), units.Clock(time.Duration(row.LongestWait) * time.Second),
		})
	}
	return rows
}
