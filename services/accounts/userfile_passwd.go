package accounts

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// nobodyUID is the one system account above the users' numbers.
const nobodyUID = 65534

// readPasswd takes passwd's seven fields, or master.passwd's ten.
func (f *UserFile) readPasswd(lines []string, zone *time.Location) {
	remarks := map[string][]string{} // the lines that each concerns
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		remark := func(what, name string) { remarks[what] = append(remarks[what], fmt.Sprintf("%s%d", name, i+1)) }
		switch line[0] {
		case '#':
			remark("skipped as comments", "line ")
		case '+', '-':
			remark("skipped as references to NIS", "line ")
		default:
			f.addFault(i+1, f.readAccount(i+1, strings.Split(line, ":"), zone, remark))
		}
	}
	f.note("passwords are not imported")
	for _, what := range racks.SortedKeys(remarks) {
		f.note("%s: %s", what, strings.Join(remarks[what], ", "))
	}
}

func (f *UserFile) readAccount(line int, fields []string, zone *time.Location, remark func(what, name string)) error {
	row := userRow{line: line, name: fields[0]}
	if len(fields) == 10 {
		if at, err := strconv.ParseInt("0"+fields[6], 10, 64); err != nil || at >= 1<<37 {
			return errors.New("the seventh of its ten fields is not a time of expiry")
		} else if at > 0 {
			row.change.Expires = new(DateOf(time.Unix(at, 0).In(zone)))
		}
		fields = slices.Delete(fields, 4, 7)
	} else if len(fields) != 7 {
		return fmt.Errorf("it has %d fields, where passwd has 7 and master.passwd 10", len(fields))
	}
	password, gid, fullName, home, shell := fields[1], fields[3], strings.TrimRight(fields[4], ", "), fields[5], fields[6]
	if passwordHash.MatchString(row.name + ":" + strings.Join(fields[2:], ":")) {
		return errors.New("it has a password hash outside the second field")
	}
	var err error
	if row.uid, err = strconv.Atoi(fields[2]); err != nil {
		return errors.New("its third field is not a uid")
	}
	who := fmt.Sprintf("%.40q on line ", row.name)
	// A low number with a home is a person, who must not go missing among the daemons.
	if (row.uid < racks.MinUID || row.uid == nobodyUID) && !strings.Contains(home, service.Homes+"/") {
		remark("skipped as system accounts", who)
		return nil
	} else if row.uid == 0 {
		return fmt.Errorf("a uid is from %d to %d", racks.MinUID, racks.MaxUID)
	}
	if gid != fields[2] {
		remark("these get a group of their own in place of the file's, so chgrp their files or give a project that gid", who)
	}
	if home != Home(row.name) {
		remark("these get the home "+Home("NAME")+" in place of the file's", who)
	}
	// A bare ! is an account that never had a password.
	if strings.HasPrefix(password, "*LOCKED*") || strings.HasPrefix(password, "!") && strings.Trim(password, "!*") != "" {
		row.change.Locked = new(true)
	}
	if fullName != "" {
		row.change.FullName = &fullName
	}
	if shell == defaultShell {
		shell = ""
	}
	row.change.Shell = &shell
	f.rows = append(f.rows, row)
	return nil
}
