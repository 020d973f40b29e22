package world

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
)

// table is master.passwd or group: lines of fields, with a name first and a
// number third.
type table [][]string

type accounts struct{ users, groups table }

const (
	usersFile  = "etc/master.passwd"
	groupsFile = "etc/group"
	// lastSystemID is the highest number that ports use for their accounts.
	lastSystemID = 999
)

func (w *World) loadAccounts() (*accounts, error) {
	users, usersErr := w.loadTable(usersFile)
	groups, groupsErr := w.loadTable(groupsFile)
	return &accounts{users, groups}, errors.Join(usersErr, groupsErr)
}

func (w *World) loadTable(name string) (table, error) {
	text, err := w.root.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var rows table
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), ":"))
	}
	return rows, nil
}

func (w *World) saveAccounts(a *accounts) error {
	return errors.Join(
		w.root.WriteFile(usersFile, a.users.text(), 0o600),
		w.root.WriteFile(groupsFile, a.groups.text(), 0o644),
		w.root.WriteFile("etc/passwd", a.users.public().text(), 0o644))
}

func (t table) text() []byte {
	var text []byte
	for _, row := range t {
		text = append(text, strings.Join(row, ":")+"\n"...)
	}
	return text
}

// public turns master.passwd into passwd.
func (t table) public() table {
	var rows table
	for _, row := range t {
		if len(row) == 10 {
			rows = append(rows, []string{row[0], "*", row[2], row[3], row[7], row[8], row[9]})
		}
	}
	return rows
}

// find gives the row that has value in a column, or nil.
func (t table) find(column int, value string) []string {
	for _, row := range t {
		if len(row) > 3 && row[column] == value {
			return row
		}
	}
	return nil
}

func (t table) has(name string) bool { return t.find(0, name) != nil }

func (t table) idOr(name string, fallback int) int {
	if row := t.find(0, name); row != nil {
		if id, err := strconv.Atoi(row[2]); err == nil {
			return id
		}
	}
	return fallback
}

// chooseID checks the number that a new account asks for, or picks a free one.
func (t table) chooseID(name, id string) (string, error) {
	if id == "" {
		free := lastSystemID
		for t.find(2, strconv.Itoa(free)) != nil {
			free--
		}
		return strconv.Itoa(free), nil
	}
	if _, err := strconv.ParseUint(id, 10, 32); err != nil {
		return "", fmt.Errorf("account %s: %q is not a number", name, id)
	}
	if holder := t.find(2, id); holder != nil {
		return "", fmt.Errorf("account %s wants the number %s, which %s has", name, id, holder[0])
	}
	return id, nil
}

func (a *accounts) addGroup(name, gid string) error {
	if a.groups.has(name) {
		return nil
	}
	gid, err := a.groups.chooseID(name, gid)
	if err != nil {
		return err
	}
	return a.groups.add(name, "*", gid, "")
}

// user is an account that a package asks for. Its group is a name or a number.
type user struct{ name, uid, group, class, comment, home, shell string }

func (a *accounts) addUser(u user) error {
	if a.users.has(u.name) {
		return nil
	}
	uid, err := a.users.chooseID(u.name, u.uid)
	if err != nil {
		return err
	}
	gid := u.group
	if _, err := strconv.Atoi(gid); err != nil {
		if err := a.addGroup(u.group, ""); err != nil {
			return err
		}
		gid = a.groups.find(0, u.group)[2]
	}
	return a.users.add(u.name, "*", uid, gid, u.class, "0", "0", u.comment, u.home, u.shell)
}

func (a *accounts) addMembers(group, names string) {
	row := a.groups.find(0, group)
	if row == nil {
		return
	}
	members := strings.FieldsFunc(row[3], func(r rune) bool { return r == ',' })
	for name := range strings.SplitSeq(names, ",") {
		if a.users.has(name) && !slices.Contains(members, name) {
			members = append(members, name)
		}
	}
	row[3] = strings.Join(members, ",")
}

func (t *table) add(fields ...string) error {
	if fields[0] == "" || strings.ContainsAny(strings.Join(fields, ""), ":\n") {
		return fmt.Errorf("account %q has no name, or a colon or line break in a field", fields[0])
	}
	*t = append(*t, fields)
	return nil
}
