// Package state owns what muster keeps between commands: where each part of STATE is,
// and files that are locked, versioned and replaced atomically.
package state

import "path/filepath"

// Layout names every path of a site's state. Each method's parts are joined to its directory.
type Layout struct {
	// Dir is STATE. NFS exports parts of it, so nodes may be able to read all of its file system.
	Dir string
	// Private holds the secrets and their copies. It is Dir on a site that the first release made, until head.private is set.
	Private string

	wantedPrivate string // where MoveSecrets puts them
	leftover      string // where a move that was cut short left a copy
}

func join(dir, name string, parts []string) string {
	return filepath.Join(dir, name, filepath.Join(parts...))
}

// Images is the image store.
func (l Layout) Images(parts ...string) string { return join(l.Dir, "images", parts) }

// ImageRoot is the directory that a node mounts as its root.
func (l Layout) ImageRoot(image string, parts ...string) string {
	return join(l.Images(image), "root", parts)
}

// NodeConf holds the nodes' settings. It must stay beside Images: a node finds it as ../../../nodeconf from its root.
func (l Layout) NodeConf(parts ...string) string { return join(l.Dir, "nodeconf", parts) }

// Health is the part of NodeConf that changes between applies.
func (l Layout) Health(parts ...string) string { return join(l.NodeConf(), "health", parts) }

// DNSHosts is dnsmasq's list of names.
func (l Layout) DNSHosts() string { return filepath.Join(l.Dir, "dnsmasq", "hosts") }

// DHCPHosts is dnsmasq's list of MACs.
func (l Layout) DHCPHosts() string { return filepath.Join(l.Dir, "dnsmasq", "dhcp-hosts") }

// KnownHosts lists the nodes' host keys.
func (l Layout) KnownHosts() string { return filepath.Join(l.Dir, "known_hosts") }

// SchedulerDescription is the scheduler's configuration as text.
func (l Layout) SchedulerDescription() string { return filepath.Join(l.Dir, "scheduler.txt") }

// Libexec is a script that a daemon runs.
func (l Layout) Libexec(name string) string { return filepath.Join(l.Dir, "libexec", name) }

// Backup is Bacula's working directory, with its catalog.
func (l Layout) Backup(parts ...string) string { return join(l.Dir, "backup", parts) }

// Pending holds the marks of work that the next apply finishes.
func (l Layout) Pending(parts ...string) string { return join(l.Dir, "pending", parts) }

// Upgrade is the directory of the present or last upgrade.
func (l Layout) Upgrade(parts ...string) string { return join(l.Dir, "upgrade", parts) }

// History is the record of changes to the site.
func (l Layout) History(parts ...string) string { return join(l.Dir, "history", parts) }

// ControllerLock is the directory that is locked during a session with a power controller.
func (l Layout) ControllerLock(name string) string { return filepath.Join(l.Dir, "power", name) }

// The directories of Private.
const (
	secretsDir   = "secrets"
	consoleDir   = "console"
	originalsDir = "originals"
	stagingDir   = "staging"
	undoDir      = "undo"
)

var privateDirs = []string{secretsDir, consoleDir, originalsDir, stagingDir, undoDir}

// Secrets holds the keys and passwords.
func (l Layout) Secrets(parts ...string) string { return join(l.Private, secretsDir, parts) }

// SecretsLink is Secrets, or else a link to it.
func (l Layout) SecretsLink() string { return filepath.Join(l.Dir, secretsDir) }

// SecretStore is the file of the secrets that muster makes.
func (l Layout) SecretStore() string { return l.Secrets("store") }

// AdminKey is the key with which the head's root logs in to nodes.
func (l Layout) AdminKey() string { return l.Secrets("id_ed25519") }

// OldAdminKey is the key before AdminKey, for as long as a node may know only that one.
func (l Layout) OldAdminKey() string { return l.Secrets("id_ed25519.old") }

// BMCPasswords has a file for each password that muster was told.
func (l Layout) BMCPasswords(parts ...string) string { return join(l.Secrets(), "bmc", parts) }

// Console holds conserver's certificate, and its copies of the BMCs' passwords.
func (l Layout) Console(parts ...string) string { return join(l.Private, consoleDir, parts) }

// Originals holds the system's files as they were before muster first replaced them.
func (l Layout) Originals(parts ...string) string { return join(l.Private, originalsDir, parts) }

// Staging holds new files while their daemon's checker reads them.
func (l Layout) Staging(parts ...string) string { return join(l.Private, stagingDir, parts) }

// Undo holds whole copies of the site, and of what History masks.
func (l Layout) Undo(parts ...string) string { return join(l.Private, undoDir, parts) }

// PublicDirs are the directories that any user must be able to read, whoever made them and under whatever umask.
func (l Layout) PublicDirs() []string {
	return []string{
		l.Dir, l.Private, l.Backup(), l.History(), l.Backup("done"), l.Images(), l.Pending(), l.Staging(), l.Auto(),
		l.Holds().Dir(), l.PoweredOff().Dir(), l.HealthRecords().Dir(), l.Outage().Dir(), l.UpgradeProgress().Dir(),
	}
}

// Contains says whether the path is in STATE or Private.
func (l Layout) Contains(path string) bool { return Within(path, l.Dir) || Within(path, l.Private) }
