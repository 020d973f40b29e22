package nagios

import "slices"

// brokenCheckRules are for a check that could not be made.
var brokenCheckRules = []rule{
	when(`^\((Service|Host) check timed out`,
		"The check did not finish in time, so the state of {host} is not known.",
		"If many checks say this, look at the head's load and disks. Otherwise run `muster doctor`, which names a hung daemon."),
	when(`^\(Return code of 12[67] |execvp\(.*failed|muster: (command )?not found|(cannot|[Cc]an't) open .*check_`,
		"Nagios cannot start the program for this check, so the state of {host} is not known.",
		"Run `muster apply`, which writes muster's checks again and names a missing package."),
	when(`Could not interpret output from ping|Could not open pipe`,
		"The head cannot run ping, so the state of {host} is not known.",
		"Try ping on the head as the user nagios, and see whether the head is short of memory or processes."),
	when(`^\((No output (returned|on stdout\)( stderr: ?)?$)|(Service|Host) check did not exit properly|Return code of \d+ for )`,
		"The check ended with no result, so the state of {host} is not known.",
		"If it lasts, run `muster doctor`, and see whether the head is short of memory."),
}

// For output of muster's checks that no other rule knows.
var (
	commandErrorRules = []rule{when(`^muster: (.+)`, "The {check} check could not do its work: ${1}", "Run `muster doctor` on the head, and follow its fixes from the top down.")}
	unforeseenRules   = []rule{when(`^`, "A check of {host} fails for a reason that muster does not know.", "Read what Nagios says, and run `muster doctor` on the head.")}
)

// noReply is how check_ping and the plugins that connect say that nothing came back.
const noReply = `^.*(Packet loss = 100%|Unreachable|Prohibited|Packet Filtered|Time to live exceeded|Plugin timed out|No route to host|Host is down|is unreachable)`

// poorLink explains check_ping's figures for a machine that does answer.
func poorLink(to string) []rule {
	return []rule{
		when(`DUPLICATES FOUND`, "A ping to "+to+" is answered twice.", "Look for another machine with its address, or for a loop between switches."),
		when(`Packet loss = ([1-9]\d?)%`, "${1}% of the pings to "+to+" are lost.", "Check its cable and its switch port, and whether a job fills the link."),
		when(`Packet loss = 0%, RTA = (\d{3,})`, "A ping to "+to+" takes ${1} ms.", "See on its graphs whether it is overloaded, swaps or fills its link."),
	}
}

var nodeIsSilent = when(noReply, "{host} does not answer a ping: it is off, has crashed, or has lost its network.",
	"`muster doctor {host}` says how far it booted, and `muster console {host}` shows its screen. `muster power cycle {host}` restarts it.")

var behindRackRules = []rule{when(`^`, "{host} does not answer, and nor does any other node of its rack.", "Check the rack's power and its switch first.")}

var rackRules = []rule{when(`none of its (\d+) nodes answers`, "No node of rack {rack} answers a ping.",
	"Check the rack's power and its switch. `muster power status @rack{rack}` says whether its nodes are on.")}

var otherHostRules = slices.Concat(poorLink("{host}"), []rule{when(noReply, "{host} does not answer a ping. Nodes that mount from it may hang.",
	"muster does not boot it: check its power and network, and its address under [hosts] in cluster.toml.")})

var networkRules = slices.Concat(poorLink("{host} on the network {network}"), []rule{
	when(noReply, "{host} does not answer on the network {network}.",
		"Check that card's cable and switch port. If the network is new, run `muster push {host}`, then `service muster_networks start` on the node."),
	when(`Invalid hostname|Host not found`, "The head does not know the name {host}-{network}.", "Run `muster apply`, which writes /etc/hosts."),
})

// nodeRules are by the check's name. That of the host itself is empty.
var nodeRules = map[string][]rule{
	"":     append(poorLink("{host}"), nodeIsSilent),
	"ping": append(poorLink("{host}"), nodeIsSilent),
	"ssh": {
		nodeIsSilent,
		when(`Connection refused`, "{host} is on, but its sshd is not running. It may still be booting.",
			"If it lasts, `muster doctor {host}` says where its boot stopped."),
		when(`Socket timeout|^Server answer|No data|Connection reset`, "sshd on {host} does not greet a caller. The node may be out of memory, or waiting for its NFS root.",
			"Look at `muster console {host}`. If it hangs, `muster power cycle {host}` restarts it."),
	},
	"execd": {
		nodeIsSilent,
		when(`Connection refused`, "The scheduler's daemon, execd, is not running on {host}, so no job starts there.",
			"Run `kickexecds` on the head; running jobs go on. If it stops again, `muster doctor {host}` says what to look at."),
		when(`Socket timeout`, "The scheduler's daemon, execd, does not answer on {host}, so no job starts there.",
			"See whether the node is overloaded or hangs, with `muster console {host}`."),
	},
	"exports": {
		when(`its mountd does not answer`, "The NFS server on {host} does not answer, so nodes cannot mount its file systems.",
			"Run `muster run -c 'service muster_storage start' {host}`, and read what it says."),
		when(`not exported: ?(.*)\. Run`, "{host} does not export ${1}, which other nodes mount.",
			"Run `muster run -c 'service muster_storage start' {host}`, and read what it says."),
	},
	"health": {
		when(`no recent survey has this node`, "The health of {host} is not known: it is new, or the head's survey of the nodes has stopped.",
			"For a new node, wait a few minutes. Otherwise run `muster health survey` on the head, which says what stops it."),
		when(`its sensor does not report`, "{host} sends no health report, so it takes no jobs. Its execd is down, or has only just started.",
			"Run `kickexecds` on the head. If the node is down, start with `muster doctor {host}`."),
		fault(`disk`, `runs in RAM: ?([^[]*?)`, "it has no usable disk and runs in RAM (${1})",
			"Replace or clear the disk, and reboot it. If it is meant to have none, add its group to health.diskless in cluster.toml."),
		fault(`disk`, `([^[]+) has gone since boot`, "its disk ${1} has disappeared", "Reseat or replace the disk, and reboot it."),
		fault(`disk`, `([^[]+) does not answer`, "the disk that holds ${1} hangs", "Look for disk errors in `muster console {host}`, and replace the disk."),
		fault(`full`, `([^[]+) is (\S+) full`, "${1} is ${2} full", "Delete what jobs have left there. It then takes jobs again by itself."),
		fault(`full`, `([^[]+) is out of inodes`, "${1} holds too many files", "Delete the small files that jobs have left there. It then takes jobs again by itself."),
		fault(`mount`, `([^[]+) is not mounted from ([^[]+?)`, "${1} is no longer mounted from ${2}", "Check that the server exports it, then run `muster run -c 'mount -a -t nfs' {host}`."),
		fault(`mount`, `([^[]+) does not answer`, "the NFS server of ${1} does not answer", "Check that server and the network to it. The node recovers when the server does."),
		fault(`image`, `booted (\S+) when it was set to boot (\S+)`, "it booted the image ${1} in place of ${2}", "Run `muster doctor` to check DHCP and the images, then reboot the node."),
		fault(`memory`, `has (\S+) MiB, had (\S+)`, "it has ${1} MiB of memory, and used to have ${2}",
			"Reseat or replace the memory module. If you took it out on purpose, run `muster health accept {host}`."),
		fault(`munge`, `munged is not running`, "munged is not running, so it cannot check who sends it work", "Run `muster run -c 'service munged start' {host}`."),
		fault(`network`, `(\S+) has no link`, "its card on the network ${1} has no link", "Check that card's cable and switch port."),
		fault(`network`, `([^ :]+): ?([^[]*?)`, "it could not join the network ${1} (${2})",
			"Check that network's interface in cluster.toml. Then run `muster push {host}`, and `service muster_networks start` on the node."),
		fault(`smart`, `([^[]+?)`, "by its own account, the disk ${1}", "Replace the disk. If an NVMe disk is only too hot, cool it. To run on with it, add smart to health.ignore in cluster.toml."),
		fault(`mca`, `an uncorrected error on ([^[]+?)`, "its hardware had an error that it could not correct (${1})",
			"Read the lines with MCA in its log, replace the memory module or processor, and reboot it."),
		fault(`mca`, `(\S+) corrected errors in a day`, "its hardware has corrected ${1} errors in a day",
			"Read the lines with MCA in its log, and replace the memory module. health.corrected_per_day in cluster.toml is the limit."),
		fault(`check:(\S+)`, `([^[]+?)`, "the site's check ${1} fails (${2})", "Fix what it names. The node takes jobs again once /etc/muster/health/checks/${1} passes there."),
		when(`the check (\S+) has not ended yet`, "{host} takes no jobs until the site's check ${1} has run there.", "Wait a minute."),
		fault(`sensor`, `the probe does not answer`, "its health check hangs", "Run `sh /etc/muster/health/probe` on the node to see where. It may need a reboot."),
	},
}

// fault explains one of the faults that a node's sensor lists, each behind its kind in brackets.
func fault(kind, text, cause, fix string) rule {
	return when(`\b`+kind+`\] `+text+`(?: \[|$)`, "{host} takes no new jobs: "+cause+".", fix)
}

var (
	qmasterIsHung = when(`qmaster does not answer: it is running`, "The scheduler's daemon, qmaster, is stopped or hung. No job can be submitted or start.",
		"See whether the head's disk is full or hangs. Then resume qmaster with SIGCONT, or restart it.")
	qmasterIsDown = when(`^muster: (qmaster does not answer: q|(qconf|qping): )`, "The scheduler's daemon, qmaster, does not answer. Running jobs go on, but no other can be submitted or start.",
		"Run `muster apply`, which starts it. If it stops again, run `muster doctor`.")
)

// runningMuster adds what any of muster's commands may say.
func runningMuster(rules ...rule) []rule {
	return append(rules,
		when(`^muster: .*?((?:cluster\.toml|nodes\.csv)[:)].*)`, "The site's files do not load, so the {check} check cannot run: ${1}",
			"Fix the file. `muster doctor` shows the whole error."),
		when(`this machine is not the head`, "The head has lost its address on the cluster's network.", "Bring that interface up, with the address of network.head in cluster.toml."))
}

var headRules = map[string][]rule{
	"": append(poorLink("the head"), when(noReply, "The head does not answer on its own address on the cluster's network.",
		"Bring that interface up, with the address of network.head in cluster.toml.")),
	"space": {
		when(`free space`, "The head's disk that holds muster's state and images is nearly out of space or of inodes.",
			"`muster image list` shows the images, and `muster image remove NAME` deletes one that no node needs."),
		when(`is not accessible|not found`, "Nagios cannot look at the directory of muster's state.", "See that it is mounted, and run `muster doctor`."),
	},
	"off": runningMuster(when(`off\.json`, "The record of the nodes that are off on purpose cannot be read or written, so they may raise alarms.",
		"`muster power recheck` names the file. Restore it with `muster backup restore`, or delete it and switch those nodes off again.")),
	"scheduler": runningMuster(qmasterIsHung, qmasterIsDown,
		when(`runs without its scheduler`, "qmaster runs, but its scheduler has been stopped, so no job starts.", "Run `qconf -at scheduler` as root."),
		when(`the scheduler is stuck.* for (\S+)`, "The scheduler has not finished a run for ${1}, so no job starts.",
			"Look in `qstat -u '*'` for a recent job with an odd request, delete it, and restart qmaster."),
		when(`has been started again`, "Someone stopped the scheduler, and muster has started it again.", "Nothing, unless it happens again: this clears at the next check.")),
	"survey": runningMuster(qmasterIsHung, qmasterIsDown,
		when(`Yet to boot their new image: ([^. ]+)`, "Some nodes run another image than they are set to boot: ${1}. They still take jobs.",
			"Reboot them when they are idle. `muster upgrade` does that without ending a job."),
		when(`the site has no scheduler`, "Nagios still surveys the nodes' health, but the site no longer runs a scheduler.", "Run `muster apply`."),
		when(`records\.json|off\.json`, "The survey cannot read or write its records, so new faults may go unnoticed.",
			"`muster health survey` names the file. Restore it with `muster backup restore`.")),
	"checks": runningMuster(qmasterIsHung, qmasterIsDown,
		when(`Failing, but only as a warning: (\S+ on [^. ]+)`, "The site's check ${1} fails, and does not keep jobs away: it is new, fails on too many nodes, or is set only to warn.",
			"`muster health checks` gives the messages. Fix the script, or what the nodes have in common.")),
	"auto": runningMuster(
		when(`no round has run since (.*)`, "muster's automatic steps have not run since ${1}.",
			"See that cron is installed and running on the head. `muster auto run` makes a round by hand."),
		when(`the last round failed: (.*)`, "One of muster's automatic steps fails: ${1}", "`muster auto run` shows the whole error."),
		when(`rounds\.json|paused\.json`, "The record of muster's automatic steps cannot be read, so none runs.", "`muster auto status` names the file. Delete it.")),
	"backup": runningMuster(
		when(`(\w+) has no good backup`, "The backup job ${1} has never succeeded.", "Run `muster backup run`, which says why if it fails."),
		when(`the last good backup of (\S+) is (\d+) hours old`, "The backup job ${1} last succeeded ${2} hours ago.",
			"`muster backup list` shows the runs since. Run `muster backup run`, which says why if it fails."),
		when(`the site has no backups`, "Nagios still checks the backups, but the site no longer has any.", "Run `muster apply`.")),
	"audit": runningMuster(
		when(`(\S+) has (\d+) known (holes?)`, "The image ${1} has ${2} known security ${3}.",
			"`muster image audit ${1}` gives the details. Build a new image, and move the nodes to it with `muster upgrade`."),
		when(`(\S+) is not fully audited`, "The image ${1} could not be checked for security holes.", "`muster image audit ${1}` says why."),
		when(`there is no VuXML|VuXML (is old|has no entry|has not been refreshed)`, "The head has no current copy of VuXML, FreeBSD's list of security holes.",
			"Run `muster image audit` to see why. If the head has no internet, copy the file in and set audit.vuxml in cluster.toml.")),
}
