package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// helpGroups are the headings of `muster help`. Cobra lists any other command last.
var helpGroups = []struct{ title, commands string }{
	{"For users", "job portal usage why"},
	{"Describing the cluster", "apply discover history init node push render undo user"},
	{"Looking at it", "doctor health inspect inventory nodes rack status web"},
	{"Operating nodes", "auto burn-in console copy drain maintenance outage power resume run"},
	{"Images, backups and keys", "backup image secrets upgrade"},
}

func groupCommands(root *cobra.Command) {
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, command := range root.Commands() {
			if slices.Contains(strings.Fields(group.commands), command.Name()) {
				command.GroupID = group.title
			}
		}
	}
}
