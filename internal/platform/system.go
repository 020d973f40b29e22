package platform

// System is the init system, the accounts and muster's own directories.
type System struct {
	SiteDir, StateDir string
	// Control gives the command for enable, disable, status, restart, reload or stop.
	Control func(verb, daemon string) []string
	// Units is the directory of the admin's systemd units, on a head that has systemd.
	Units string
	// DnsmasqDefaults, if there is one, is the script of settings that dnsmasq's unit reads.
	DnsmasqDefaults string
	// AddUser gives the commands that make an account with its group. With -m after it, the last one makes the home too.
	AddUser func(name, uid, fullName string) [][]string
	// RemoveUser, followed by a name, is the command that deletes an account and its group, and keeps its home and mail.
	RemoveUser []string
}

var freeBSDSystem = System{
	SiteDir: "/usr/local/etc/muster", StateDir: "/var/db/muster",
	Control: func(verb, daemon string) []string { return []string{"service", daemon, verb} },
	AddUser: func(name, uid, fullName string) [][]string {
		return [][]string{
			{"pw", "groupadd", name, "-g", uid},
			{"pw", "useradd", name, "-u", uid, "-g", uid, "-c", fullName, "-d", "/home/" + name, "-s", "/bin/sh"},
		}
	},
	RemoveUser: []string{"sh", "-c", freeBSDRemoveUser},
}

// pw deletes the mailbox, so it has a second name meanwhile.
const freeBSDRemoveUser = `box=/var/mail/$0 kept=/var/mail/.$0.kept
[ ! -s "$box" ] || ln -f "$box" "$kept" || exit
pw userdel -n "$0"
status=$?
[ ! -e "$kept" ] || { { [ -e "$box" ] || ln "$kept" "$box"; } && rm "$kept"; } || exit
exit $status`

var debianSystem = System{
	SiteDir: "/etc/muster", StateDir: "/var/lib/muster",
	Control: func(verb, daemon string) []string {
		if verb == "stop" && daemon == debianScheduling.Qmaster.Name { // a head that is being rebuilt has no drop-in yet
			return []string{"sh", "-c", "systemctl stop " + daemon + " && " + debianStopQmaster}
		}
		return []string{"systemctl", verb, daemon}
	},
	Units: "/etc/systemd/system", DnsmasqDefaults: "/etc/default/dnsmasq",
	AddUser: func(name, uid, fullName string) [][]string {
		return [][]string{
			{"groupadd", "-f", "-g", uid, name},
			{"useradd", "-u", uid, "-g", uid, "-c", fullName, "-d", "/home/" + name, "-s", "/bin/sh", "-p", "*", name},
		}
	},
	RemoveUser: []string{"userdel", "--force"},
}
