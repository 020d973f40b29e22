package state

import "path/filepath"

// The JSON files of STATE. Each is guarded by the lock on its own directory, unless it says otherwise.

func (l Layout) file(name, withoutIt string) File {
	return File{Path: filepath.Join(l.Dir, name), WithoutIt: withoutIt}
}

// Accounts lists the accounts that muster made on the head.
func (l Layout) Accounts() File {
	return l.file("accounts.json", "muster forgets which accounts it made: it deletes none of them, and may give a former user's uid to a new one")
}

// ProjectGroups has the gid of each project that the site has, or once had.
func (l Layout) ProjectGroups() File {
	return l.file("groups.json", "projects keep the gids of the head's groups, but muster deletes none of those, and may give a former project's gid to a new one")
}

// Logins has the shells, keys and locks that muster has set on the head.
func (l Layout) Logins() File {
	return l.file("logins.json", "accounts that are locked on the head stay so until you unlock them by hand, and muster forgets which keys it installed")
}

// Machines has each node's MAC at the last apply.
func (l Layout) Machines() File {
	return l.file("machines.json", "muster works it out again from DHCP's list of hosts")
}

// Scheduler lists what muster put into Grid Engine.
func (l Layout) Scheduler() File {
	return l.file("scheduler.json", "`muster apply` sets the site's scheduler settings again, over changes made with qconf, and forgets removed nodes and their drains")
}

// SecretsInUse has a fingerprint of each secret that apply has handed out. It is outside Private, so that it shows their loss.
func (l Layout) SecretsInUse() File {
	file := l.file("secrets-in-use.json", "the next apply writes it again")
	file.Mode = 0o600
	return file
}

// Rotations says when each kind of secret was last rotated, and which rotations are unfinished.
func (l Layout) Rotations() File {
	return l.file("rotations.json", "muster forgets when the secrets were last rotated")
}

// Removals lists what commands removed from the site and no apply has removed yet. The lock on the site guards it.
func (l Layout) Removals() File {
	return l.file("removals.json", "apply asks again before it removes a user or many nodes")
}

// Holds says why nodes are drained.
func (l Layout) Holds() File {
	return l.file("drain/holds.json", "drained nodes stay drained but lose their reasons")
}

// PoweredOff says which nodes are off on purpose. Nagios owns its directory, so that it can remove stale marks.
func (l Layout) PoweredOff() File {
	return l.file("off/off.json", "nodes that are off on purpose raise alarms, until `muster power off` is run for them again")
}

// PoweredOffList has the addresses of PoweredOff's nodes, one a line, for Nagios's plugins.
func (l Layout) PoweredOffList() string { return filepath.Join(l.PoweredOff().Dir(), "addresses") }

// HealthRecords is the nodes' history of faults.
func (l Layout) HealthRecords() File {
	return File{Path: l.Health("records", "records.json"), WithoutIt: "the nodes' history starts anew"}
}

// UpgradeProgress is the present or last upgrade.
func (l Layout) UpgradeProgress() File {
	return File{Path: l.Upgrade("progress.json"), WithoutIt: "an unfinished upgrade is forgotten: its nodes keep their present images, and `muster resume --force` frees those that it drained"}
}

// Outage is there from `outage start` to `outage end`.
func (l Layout) Outage() File {
	return l.file("outage/outage.json", "`muster outage end` also starts the nodes that were off before the outage")
}

// Windows has the maintenance windows.
func (l Layout) Windows() File {
	return l.file("windows.json", "the next apply lifts every maintenance window")
}

// WindowAddresses has a window's start, its end and a node's address on each line, for Nagios's plugins.
func (l Layout) WindowAddresses() string { return filepath.Join(l.Dir, "windows.addresses") }

// WindowNotices has a line for each window, for the notice at login.
func (l Layout) WindowNotices() string { return filepath.Join(l.Dir, "windows.notices") }

// layoutFile says where Private is. Its version is that of STATE as a whole.
func (l Layout) layoutFile() File { return l.file("layout.json", "") }
