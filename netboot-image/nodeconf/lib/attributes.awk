# Reads the rules, in the directory of the staged files. Prints the commands that give those their owners and
# modes, and writes what each directory should have to the file named in "directories". A path's last rule counts.

function learn(file, kind,    line, fields) {
	while ((getline line <file) > 0)
		if (split(line, fields, ":") > 2 && fields[3] != "") number[kind, fields[1]] = fields[3]
}

# At boot the site's accounts are not among the node's yet, so names are looked up here.
function resolve(kind, name, path) {
	if (name ~ /^[0-9]+$/) return name
	if (!learned++) {
		learn("etc/muster/passwd", "user"); learn("/etc/passwd", "user"); learn("etc/passwd", "user")
		learn("etc/muster/group", "group"); learn("/etc/group", "group"); learn("etc/group", "group")
	}
	if ((kind, name) in number) return number[kind, name]
	print "tell\tskipped\t/" path "\tthe node has no " kind " " name ", so root's stands in"
	return 0
}

BEGIN { FS = "\t" }
$1 == "file" || ($1 == "dir" && kinds[$4] != "own-dir") || $1 == "own-dir" { kinds[$4] = $1; modes[$4] = $2; owners[$4] = $3 }

END {
	for (path in kinds) {
		split(owners[path], names, ":")
		owner = resolve("user", names[1], path) ":" resolve("group", names[2], path)
		if (kinds[path] != "file") {
			print kinds[path], modes[path], owner, path >directories
			continue
		}
		if (owner != "0:0") byOwner[owner] = byOwner[owner] "\t" path
		byMode[modes[path]] = byMode[modes[path]] "\t" path
	}
	for (owner in byOwner) print "chown\t" owner byOwner[owner]
	for (mode in byMode) print "chmod\t" mode byMode[mode]
}
