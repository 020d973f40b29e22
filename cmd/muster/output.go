package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"
)

// note writes a message to standard error, which keeps standard output fit for xargs.
func note(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

func printLines(lines []string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := fmt.Println(strings.Join(lines, "\n"))
	return err
}

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printTable aligns columns. An empty cell shows as a dash, and control characters as spaces.
func printTable(rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Map(blankControl, cell)
			if cell == "" {
				cells[i] = "-"
			}
		}
		_, _ = fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	_ = table.Flush()
	_, err := fmt.Print(text.String())
	return err
}

// blankControls replaces the control characters in lines that others wrote.
func blankControls(lines []string) []string {
	blanked := make([]string, len(lines))
	for i, line := range lines {
		blanked[i] = strings.Map(blankControl, line)
	}
	return blanked
}

func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
