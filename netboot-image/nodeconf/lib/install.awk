# Compares the staged files with those in /etc, and prints the steps that make them alike.

function adjust(path, newMode, newOwner) {
	if (type["before", path] != "d") return
	if (owner["before", path] != newOwner) print "chown\t" newOwner "\t" path
	# GNU's chmod clears a directory's setgid bit only when given five digits.
	if (mode["before", path] != newMode + 0) printf "chmod\t%05d\t%s\n", newMode, path
}

table == "files" { ours[$0] = 1 }
table == "made" { made[$0] = 1 }
table == "adjusted" { former[after(2)] = $1 " " $2 }
table == "directories" && ($1 == "own-dir" || after(3) in made) { wanted[after(3)] = $2 " " $3 }
table == "before" { readSurvey() }

END {
	printf "" >adjusted
	for (path in wanted) {
		print (path in former ? former[path] : mode["before", path] " " owner["before", path]), path >adjusted
		split(wanted[path], attributes, " ")
		adjust(path, attributes[1], attributes[2])
	}
	for (path in former) {
		if (path in wanted) continue
		split(former[path], attributes, " ")
		# A directory that no overlay has any more was not surveyed.
		print "readjust\t" sprintf("%05d", attributes[1]) "\t" attributes[2] "\t" path
	}
	for (i = 1; i <= count["staged"]; i++) {
		path = listed["staged", i]
		if (type["staged", path] != "-") continue
		if (type["before", path] == "d") {
			print "tell\tskipped\t/" path "\tit is a directory on the node, and a file in an overlay"
			continue
		}
		if (!(path in ours)) taken = taken "\t" path
		if (same("staged", "before", path)) continue
		directory = path
		sub("/[^/]*$", "", directory)
		byDirectory[directory] = byDirectory[directory] "\t" path
	}
	if (taken != "") print "take_over" taken
	for (directory in byDirectory) print "put\t" directory byDirectory[directory]
}
