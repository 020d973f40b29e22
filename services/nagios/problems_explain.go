package nagios

import (
	"regexp"
	"strings"

	"muster/racks"
)

// Explanation is one thing that is wrong, in plain words. Commands stand between backquotes.
type Explanation struct {
	Wrong string `json:"wrong"`
	Fix   string `json:"fix"`
}

// A rule explains the output that its pattern matches. Its texts may hold the pattern's groups as ${1}, and the names that
// Problem.named fills in.
type rule struct {
	pattern    *regexp.Regexp
	wrong, fix string
}

func when(pattern, wrong, fix string) rule { return rule{regexp.MustCompile(pattern), wrong, fix} }

// Explain says what the problem means and what to do. It gives nothing for a check that is not muster's,
// unless the check itself failed to run.
func (p Problem) Explain(site *racks.Site, ofNode bool) []Explanation {
	stages := [][]rule{brokenCheckRules}
	if own := p.rules(site, ofNode); own != nil {
		stages = append(stages, own, commandErrorRules, unforeseenRules)
	}
	for _, rules := range stages {
		if found := p.apply(rules); found != nil {
			return found
		}
	}
	return nil
}

func (p Problem) rules(site *racks.Site, ofNode bool) []rule {
	_, isOtherHost := site.Hosts[p.Host]
	network, isPing := strings.CutPrefix(p.Service, "ping-")
	_, hasNetwork := site.Networks[network]
	switch {
	case p.Host == site.Head.Name:
		return headRules[p.Service]
	case ofNode && p.State == "unreachable":
		return behindRackRules
	case ofNode && isPing && hasNetwork:
		return networkRules
	case ofNode:
		return nodeRules[p.Service]
	case p.Service == "" && isOtherHost:
		return otherHostRules
	case p.Service == "" && strings.HasPrefix(p.Host, "rack_"):
		return rackRules
	}
	return nil
}

// apply gives an explanation for each match of each rule, since one line may name several faults.
func (p Problem) apply(rules []rule) (found []Explanation) {
	// What a node says must not pass for a command of ours.
	output := strings.ReplaceAll(p.Output, "`", "'")
	for _, rule := range rules {
		for _, match := range rule.pattern.FindAllStringSubmatchIndex(output, -1) {
			fill := func(text string) string { return string(rule.pattern.ExpandString(nil, p.named(text), output, match)) }
			found = append(found, Explanation{fill(rule.wrong), fill(rule.fix)})
		}
	}
	return found
}

func (p Problem) named(text string) string {
	for _, name := range [][2]string{
		{"{host}", p.Host}, {"{check}", p.Service}, {"{rack}", strings.TrimPrefix(p.Host, "rack_")}, {"{network}", strings.TrimPrefix(p.Service, "ping-")},
	} {
		text = strings.ReplaceAll(text, name[0], name[1])
	}
	return text
}
