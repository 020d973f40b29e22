# Compares two fstabs. Prints a step for each NFS mount that must go, the innermost first, and then for each that is wanted.

$1 !~ /^#/ && $3 == "nfs" && $2 != "/" && $4 !~ /(^|,)noauto(,|$)/ {
	line[table, $2] = $1 "\t" $2 "\t" $4
	paths[table, ++count[table]] = $2
	if (length($2) > longest) longest = length($2)
}

# A mount that comes or goes takes those below it along.
function isDisturbed(path) {
	for (; path != ""; sub("/[^/]*$", "", path))
		if (line["old", path] != line["new", path]) return 1
	return 0
}

END {
	for (size = longest; size > 0; size--)
		for (i = 1; i <= count["old"]; i++)
			if (length(paths["old", i]) == size && isDisturbed(paths["old", i])) print "drop_mount\t" line["old", paths["old", i]]
	for (size = 1; size <= longest; size++)
		for (i = 1; i <= count["new"]; i++)
			if (length(paths["new", i]) == size) print (isDisturbed(paths["new", i]) ? "add_mount\t" : "keep_mount\t") line["new", paths["new", i]]
}
