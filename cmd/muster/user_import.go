package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"muster/internal/ops/edit"
	"muster/services/accounts"
)

func userImportCommand() *cobra.Command {
	var in edit.UserImport
	var columns []string
	var asJSON bool
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Add users from CSV, or from passwd or master.passwd lines",
		Long: `Add all of the file's users, or name every bad line and add none. Passwords are never imported.
CSV needs a header with a name column. The others are uid, full_name, first_name, last_name, shell, keys,
project, projects, expires, locked and admin. What became of each column is printed.`,
		Example: `  muster user import --dry-run students.csv --column 'Campus ID=name'
  ssh old-head getent passwd | muster user import /dev/stdin`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if in.Columns, err = accounts.ParseColumns(columns); err != nil {
				return usagef("%v", err)
			}
			in.Path, in.Show = args[0], func(results []accounts.Imported) error { return showImported(results, in.DryRun, asJSON) }
			return pushStatus(editorFor(command).ImportUsers(command.Context(), in))
		},
	}
	flags := addEditFlags(command).Flags()
	flags.BoolVar(&in.DryRun, "dry-run", false, "say what would become of each user, and change nothing")
	flags.BoolVar(&in.Update, "update", false, "let the file change users that the site has; an empty cell changes nothing")
	flags.StringArrayVar(&columns, "column", nil, "`THEIRS=OURS` gives a heading's meaning; OURS may be ignore")
	flags.BoolVar(&asJSON, "json", false, "print an object for each user")
	return command
}

func showImported(results []accounts.Imported, dryRun, asJSON bool) error {
	rows, counts := [][]string{{"LINE", "NAME", "UID", "RESULT"}}, map[string]int{}
	for _, user := range results {
		counts[user.Result]++
		rows = append(rows, []string{strconv.Itoa(user.Line), user.Name, strconv.Itoa(user.UID), strings.TrimSpace(user.Result + " " + strings.Join(user.Changed, ", "))})
	}
	summary := "added %d users, updated %d and kept %d as they were"
	if dryRun {
		summary = "this would add %d users, update %d and keep %d as they are"
	}
	defer note(summary, counts["add"], counts["update"], counts["keep"])
	if asJSON {
		return printJSON(results)
	}
	return printTable(rows)
}
