package platform

import (
	"cmp"
	"strings"
)

// Accounts has the commands that change the head's groups, and accounts that exist.
type Accounts struct {
	AddGroup, RenumberGroup func(name, gid string) []string
	RemoveGroup             func(name string) []string
	// SetMembers takes names with commas between them.
	SetMembers func(group, members string) []string
	// ChangeUser takes -c FULLNAME or -s SHELL.
	ChangeUser func(name, option, value string) []string
	// Lock refuses every login, by password or by key, and keeps the password. Unlock takes what LockOf gave before that.
	Lock   func(name string) []string
	Unlock func(name, before string) []string
	// LockOf reads an account's state from the fields of its line in LockFile.
	LockOf   func(fields []string) (state string, locked bool)
	LockFile string
	// ExpiryFile is the cron job that locks accounts on their day.
	ExpiryFile string
}

var freeBSDAccounts = Accounts{
	AddGroup:      func(name, gid string) []string { return []string{"pw", "groupadd", "-n", name, "-g", gid} },
	RenumberGroup: func(name, gid string) []string { return []string{"pw", "groupmod", "-n", name, "-g", gid} },
	RemoveGroup:   func(name string) []string { return []string{"pw", "groupdel", "-n", name} },
	SetMembers:    func(group, members string) []string { return []string{"pw", "groupmod", "-n", group, "-M", members} },
	ChangeUser:    func(name, option, value string) []string { return []string{"pw", "usermod", "-n", name, option, value} },
	// sshd honours this mark with PAM and without, but the account's expiry time only with it.
	Lock:   func(name string) []string { return []string{"pw", "lock", name} },
	Unlock: func(name, _ string) []string { return []string{"pw", "unlock", name} },
	LockOf: func(fields []string) (string, bool) {
		return "", len(fields) > 1 && strings.HasPrefix(fields[1], "*LOCKED*")
	},
	LockFile: "/etc/master.passwd", ExpiryFile: "/usr/local/etc/cron.d/muster-accounts",
}

var debianAccounts = Accounts{
	AddGroup:      func(name, gid string) []string { return []string{"groupadd", "-g", gid, name} },
	RenumberGroup: func(name, gid string) []string { return []string{"groupmod", "-g", gid, name} },
	RemoveGroup:   func(name string) []string { return []string{"groupdel", name} },
	SetMembers:    func(group, members string) []string { return []string{"gpasswd", "-M", members, group} },
	ChangeUser:    func(name, option, value string) []string { return []string{"usermod", option, value, name} },
	// With PAM, a locked password still lets a key in. An account that expired on day 1 does not.
	Lock:   func(name string) []string { return []string{"chage", "-E", "1", name} },
	Unlock: func(name, before string) []string { return []string{"chage", "-E", cmp.Or(before, "-1"), name} },
	LockOf: func(fields []string) (string, bool) {
		if len(fields) < 8 {
			return "", false
		}
		return fields[7], fields[7] == "1"
	},
	LockFile: "/etc/shadow", ExpiryFile: "/etc/cron.d/muster-accounts",
}
