package world

import (
	"cmp"
	"regexp"
	"strings"
)

// A package makes its accounts with pw(8) in an install script. The script
// cannot run on another system, so its pw commands are read instead.
var (
	pwCommand = regexp.MustCompile(`(?m)^[^#\n]*?(?:\$\{?PW\}?"?|\bpw)(?: +-[RV] +\S+)? +(user|group) ?(add|mod) +(.*)$`)
	shellWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[;&|>].*|[^\s;&|>]+`)
)

// pwArguments maps each option of a pw command to its value, with the
// account's name under "-n".
func pwArguments(line string) map[string]string {
	arguments := map[string]string{}
	option := "-n"
	for _, word := range shellWord.FindAllString(line, -1) {
		switch {
		case strings.ContainsAny(word[:1], ";&|>"):
			return arguments
		case len(word) == 2 && word[0] == '-':
			option = word
		case option != "":
			if strings.ContainsAny(word[:1], `"'`) {
				word = strings.Trim(word, word[:1])
			}
			arguments[option], option = word, ""
		}
	}
	return arguments
}

func newUser(arguments map[string]string) user {
	return user{
		name: arguments["-n"], uid: arguments["-u"], class: arguments["-L"], comment: arguments["-c"],
		group: cmp.Or(arguments["-g"], arguments["-n"]),
		home:  cmp.Or(arguments["-d"], "/nonexistent"),
		shell: cmp.Or(arguments["-s"], "/usr/sbin/nologin"),
	}
}

// runPw makes the accounts that a script would, and returns the new users.
func (a *accounts) runPw(script string) ([]user, error) {
	var added []user
	for _, command := range pwCommand.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		arguments := pwArguments(command[3])
		name := arguments["-n"]
		if strings.Contains(name, "$") {
			continue // the value is known only when the script runs
		}
		var err error
		switch command[1] + command[2] {
		case "groupadd":
			err = a.addGroup(name, arguments["-g"])
		case "groupmod":
			a.addMembers(name, arguments["-m"])
		case "useradd":
			u := newUser(arguments)
			added = append(added, u)
			err = a.addUser(u)
			for group := range strings.SplitSeq(arguments["-G"], ",") {
				a.addMembers(group, name)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return added, nil
}
