# Works out which files a run has changed, and what that asks of the daemons.
# It prints "updated" or "removed" with each path, and adds "VERB SUBJECT" to the file named in "todo".

function ask(verb, subject) {
	if (!((verb, subject) in asked)) print verb "\t" subject >>todo
	asked[verb, subject] = 1
}

function isOn(when, variable) { return setting[when, variable] == "YES" }

# daemon(SCRIPT, SWITCH, VARIABLES, STOPS): what a change to rc.conf means for one rc script.
function daemon(script, enable, variables, stops,    variable) {
	known[enable] = 1
	if (isOn("new", enable) && !isOn("old", enable)) ask("start", script)
	if (!stops) return
	if (isOn("old", enable) && !isOn("new", enable)) ask("stop", script)
	for (variable in settings)
		if (variable ~ variables && isOn("old", enable) && isOn("new", enable) && setting["old", variable] != setting["new", variable])
			ask("restart", script)
}

function daemons(    variable, script) {
	# In the order in which they start. Those of NFS are never stopped, since locks and clients depend on them.
	daemon("rpcbind", "rpcbind_enable", "", 0)
	if (setting["old", "nisdomainname"] != setting["new", "nisdomainname"] && isOn("new", "nis_client_enable")) ask("start", "nisdomain")
	daemon("ypbind", "nis_client_enable", "^nis", 1)
	daemon("nfsuserd", "nfsuserd_enable", "", 0)
	daemon("muster_storage", "muster_storage_enable", "^muster_storage_", 1)
	daemon("mountd", "mountd_enable", "", 0)
	daemon("nfsd", "nfs_server_enable", "", 0)
	daemon("statd", "rpc_statd_enable", "", 0)
	daemon("lockd", "rpc_lockd_enable", "", 0)
	daemon("munged", "munged_enable", "^munged_", 1)
	# A hook restarts execd when its security changes.
	daemon("sge_execd", "sge_execd_enable", "^sge_execd_qmaster$", 1)
	# These run only at boot, or have a hook.
	known["diskprep_enable"] = known["ntpdate_enable"] = known["sshd_enable"] = known["nfs_client_enable"] = known["zfs_enable"] = 1
	for (variable in settings) {
		script = variable
		if (!(variable in known) && variable !~ /^muster_/ && sub(/_enable$/, "", script)) daemon(script, variable, "^" script "_", 1)
	}
}

table == "left" || table == "before" || table == "after" { readSurvey() }
table == "removed" { print "removed\t" $0; changed[$0] = 1 }
table == "todo" { split($0, fields, "\t"); asked[fields[1], fields[2]] = 1 }
table == "old" || table == "new" {
	at = index($0, "=")
	if (at) { settings[substr($0, 1, at - 1)] = 1; setting[table, substr($0, 1, at - 1)] = substr($0, at + 1) }
}
table == "old-rules" || table == "rules" {
	split($0, fields, "\t")
	if (fields[1] ~ /^(reload|restart|run)$/) { rules++; ruleTable[rules] = table; verbs[rules] = fields[1]; subjects[rules] = fields[2]; paths[rules] = fields[4] }
}

END {
	for (i = 1; i <= count["after"]; i++) {
		path = listed["after", i]
		# What the last run left counts too, since a run may have been cut short after it put the file in place.
		if (!sameText("before", "after", path) || (count["left"] && type["after", path] == "-" && !sameText("left", "after", path))) changed[path] = 1
		if (path in changed || !same("before", "after", path)) print "updated\t" path
	}
	if (!running) exit
	if (!newRole) daemons()
	for (i = 1; i <= rules; i++) {
		if (ruleTable[i] == "rules") ruled[paths[i]] = 1
	}
	# The rule of a file that has left may have left with it.
	for (i = 1; i <= rules; i++)
		if (paths[i] in changed && (ruleTable[i] == "rules" || !(paths[i] in ruled))) ask(verbs[i], subjects[i])
}
