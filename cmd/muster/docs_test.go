package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// manual gives the text of the README and of each page, by path.
func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func hasAnchor(page, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages["../../README.md"], "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasAnchor(pages[target], link[2]) {
				t.Errorf("%s: %s leads nowhere", path, link[0][1:])
			}
		}
	}
}

func TestTheManualsCommandsExist(t *testing.T) {
	root, _ := rootCommand()
	// In backquotes, or at the start of an example's line.
	typed := regexp.MustCompile("(?m)(?:`|^    (?:[#$] )?)muster ([a-z][^`|;&#\n]*)")
	for path, text := range manual(t) {
		for _, line := range typed.FindAllStringSubmatch(text, -1) {
			ours, _, _ := strings.Cut(line[1], " -- ")
			command, rest, _ := root.Find(strings.Fields(ours))
			command.InitDefaultHelpFlag()
			if command.HasSubCommands() && len(rest) > 0 && regexp.MustCompile(`^[a-z][a-z-]*$`).MatchString(rest[0]) && rest[0] != "help" {
				t.Errorf("%s: muster %s: there is no such command", path, ours)
			}
			for _, flag := range regexp.MustCompile(`[ \[]--([a-z-]+)`).FindAllStringSubmatch(ours, -1) {
				if command.Flag(flag[1]) == nil {
					t.Errorf("%s: muster %s: there is no --%s", path, ours, flag[1])
				}
			}
		}
	}
}

func TestHelpGroupsTheCommands(t *testing.T) {
	root, _ := rootCommand()
	var others []string
	for _, command := range root.Commands() {
		if command.GroupID == "" && !command.Hidden {
			others = append(others, command.Name())
		}
	}
	if got := strings.Join(others, " "); got != "lab version" {
		t.Errorf("the commands in no group are: %s", got)
	}
}
