// Package manpage writes a command tree's man pages as mdoc, since the roff of cobra's generator does not pass mandoc's lint.
package manpage

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manDate is the day of the release.
const manDate = "December 25, 2026"

func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// WriteAll writes the pages of the command and of all its visible subcommands into dir.
func WriteAll(command *cobra.Command, dir string) error {
	var page strings.Builder
	write := func(format string, args ...any) { fmt.Fprintf(&page, format+"\n", args...) }
	name := pageName(command)
	write(".Dd %s\n.Dt %s 8\n.Os\n.Sh NAME\n.Nm %s\n.Nd %s", manDate, strings.ToUpper(name), name, command.Short)
	synopsis := command.UseLine()
	if command.HasAvailableSubCommands() {
		synopsis = command.CommandPath() + " COMMAND"
	}
	write(".Sh SYNOPSIS\n%s\n.Sh DESCRIPTION\n%s", literal(synopsis), prose(cmp.Or(command.Long, command.Short+".")))

	if command.HasAvailableSubCommands() {
		write(".Sh COMMANDS\n.Bl -tag -width Ds")
		for _, child := range command.Commands() {
			if !child.IsAvailableCommand() {
				continue
			}
			write(".It Xr %s 8\n%s", pageName(child), prose(child.Short+"."))
			if err := WriteAll(child, dir); err != nil {
				return err
			}
		}
		write(".El")
	}
	write(".Sh OPTIONS\n.Bl -tag -width Ds")
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				write("%s", flagItem(flag))
			}
		})
	}
	write(".El\n.Sh EXIT STATUS\n0 if it was done everywhere, 1 if it was refused or failed somewhere,\n2 for wrong usage.")
	if command.Example != "" {
		write(".Sh EXAMPLES\n%s", literal(command.Example))
	}
	write(".Sh SEE ALSO\n.Xr cluster.toml 5 ,\n.Xr nodes.csv 5")
	return os.WriteFile(filepath.Join(dir, name+".8"), []byte(page.String()), 0o644)
}

func flagItem(flag *pflag.Flag) string {
	item := ".It Fl -" + flag.Name
	if flag.Shorthand != "" {
		item = ".It Fl " + flag.Shorthand + " , Fl -" + flag.Name
	}
	argument, usage := pflag.UnquoteUsage(flag)
	if argument != "" {
		item += ` Ar \&` + argument
	}
	if !strings.Contains(" false 0 0s [] ", " "+flag.DefValue+" ") && flag.DefValue != "" {
		usage += " (default " + flag.DefValue + ")"
	}
	return item + "\n" + prose(usage)
}

// escaped keeps a line from being read as a request.
func escaped(line string) string { return `\&` + strings.ReplaceAll(line, `\`, `\e`) }

func literal(text string) string {
	block := ".Bd -literal\n"
	for line := range strings.SplitSeq(text, "\n") {
		block += escaped(strings.TrimSpace(line)) + "\n"
	}
	return block + ".Ed"
}

// prose starts each sentence on a line of its own and keeps lines short, as mdoc wants.
func prose(text string) string {
	var paragraphs []string
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		var lines []string
		for _, word := range strings.Fields(paragraph) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < 76 && !strings.HasSuffix(lines[last], ".") {
				lines[last] += " " + escaped(word)[2:]
			} else {
				lines = append(lines, escaped(word))
			}
		}
		paragraphs = append(paragraphs, strings.Join(lines, "\n"))
	}
	return strings.Join(paragraphs, "\n.Pp\n")
}
