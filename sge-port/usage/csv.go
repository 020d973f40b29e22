package usage

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
)

var (
	startsWithLetter = regexp.MustCompile(`^\pL`)
	// dateOrTruth matches the names that a spreadsheet converts although they start with a letter, such as mar1 and true.
	dateOrTruth = regexp.MustCompile(`(?i)^(true|false|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-_./ ]?[0-9][-./0-9]*)$`)
)

// asText puts an apostrophe before a name that a spreadsheet would take for a formula, a number or a date.
func asText(name string) string {
	if name == "" || startsWithLetter.MatchString(name) && !dateOrTruth.MatchString(name) {
		return name
	}
	return "'" + name
}

// WriteCSV writes the rows under the names that they have in JSON. It leaves out the total, so that a column can be summed.
func (r Report) WriteCSV(out io.Writer) error {
	rows := [][]string{{r.By, "jobs", "failed", "core_hours", "cpu_hours", "efficiency", "mean_wait_seconds", "median_wait_seconds", "longest_wait_seconds"}}
	decimal := func(number float64) string { return strconv.FormatFloat(number, 'f', 4, 64) }
	for _, row := range r.Rows {
		rows = append(rows, []string{
			asText(row.Name), strconv.Itoa(row.Jobs), strconv.Itoa(row.Failed), decimal(row.CoreHours), decimal(row.CPUHours), decimal(row.Efficiency),
			strconv.Itoa(row.MeanWait), strconv.Itoa(row.MedianWait), strconv.Itoa(row.LongestWait),
		})
	}
	return csv.NewWriter(out).WriteAll(rows)
}
