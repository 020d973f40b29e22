package servicetest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"muster/internal/service"
	"muster/racks"
	"muster/services"
)

// summary lists all of a service but the text of its files.
func summary(site *racks.Site, step services.Step) string {
	var text strings.Builder
	line := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", label, value)
		}
	}
	// The plan puts every daemon after the drop-ins, which is not the service's doing.
	after := slices.DeleteFunc(slices.Clone(step.After), func(name string) bool { return name == services.Systemd })
	line("after", strings.Join(after, ", "))
	line("daemons", strings.Join(step.Daemons, ", "))
	line("functions", functions(step.Service))
	line("owns", step.Owns)
	line("spares", step.Spares)
	for _, file := range step.Files {
		line("file", attributes(file))
	}
	for _, file := range step.NodeFiles {
		line("node file", attributes(file))
	}
	for _, file := range profileFiles(site, step.Service) {
		line("node file", attributes(file))
	}
	for _, monitor := range step.Monitors {
		label := "node monitor "
		if monitor.OnHead {
			label = "head monitor "
		}
		line(label+monitor.Name, monitor.Command)
	}
	text.WriteString(nodeSettings(site, step.Service))
	return text.String()
}

// functions names what apply would call. Only a lab runs them.
func functions(rendered service.Service) string {
	isSet := map[string]bool{
		"Check": rendered.Check != nil, "Prepare": rendered.Prepare != nil, "Sync": rendered.Sync != nil,
		"Alive": rendered.Alive != nil, "Answers": rendered.Answers != nil,
	}
	var names []string
	for _, name := range racks.SortedKeys(isSet) {
		if isSet[name] {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

var (
	shares  = map[service.Share]string{service.FirstBlock: ", first block", service.LastBlock: ", last block"}
	actions = map[service.Action]string{service.Reload: ", reload", service.Restart: ", restart"}
)

func attributes(file service.File) string {
	text := fmt.Sprintf("%s %04o", file.Path, file.Perm())
	if file.Group != "" {
		text += ", group " + file.Group
	}
	text += shares[file.Share] + actions[file.OnChange]
	if file.NodeDaemon != "" {
		text += " " + file.NodeDaemon
	}
	if file.NeedsRestart != nil {
		text += ", restart for some changes"
	}
	return text
}

// nodeSettings gives each profile's settings under the names of its nodes. Profiles with equal settings are joined.
func nodeSettings(site *racks.Site, rendered service.Service) (text string) {
	if rendered.NodeSettings == nil && rendered.NodeOwnSettings == nil {
		return ""
	}
	var blocks []string
	nodes := map[string][]*racks.Node{}
	for _, node := range site.Nodes {
		settings, block := map[string]string{}, ""
		if rendered.NodeSettings != nil {
			maps.Copy(settings, rendered.NodeSettings(node.Profile))
		}
		if rendered.NodeOwnSettings != nil {
			maps.Copy(settings, rendered.NodeOwnSettings(node))
		}
		for _, name := range racks.SortedKeys(settings) {
			block += fmt.Sprintf("\t%s=%q\n", name, settings[name])
		}
		if nodes[block] == nil && block != "" {
			blocks = append(blocks, block)
		}
		nodes[block] = append(nodes[block], node)
	}
	for _, block := range blocks {
		text += "settings of " + racks.Fold(nodes[block]) + ":\n" + block
	}
	return text
}

// profileFiles gives each profile's files, with the names of its nodes behind their paths.
func profileFiles(site *racks.Site, rendered service.Service) (files []service.File) {
	if rendered.ProfileFiles == nil {
		return nil
	}
	nodes := map[string][]*racks.Node{}
	for _, node := range site.Nodes {
		nodes[node.Profile.Key] = append(nodes[node.Profile.Key], node)
	}
	for _, key := range racks.SortedKeys(nodes) {
		for _, file := range rendered.ProfileFiles(nodes[key][0].Profile) {
			file.Path += " of " + racks.Fold(nodes[key])
			files = append(files, file)
		}
	}
	return files
}
