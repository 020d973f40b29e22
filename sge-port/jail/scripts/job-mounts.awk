# Turn the output of "mount -p" into the fstab of a jail that sees the node's
# files, but has its own /tmp and /var/tmp.
#
# Variables: root, the jail's; jails, the directory of all jails; private, the
# directory with its tmp and var-tmp; and tmpdir, the job's TMPDIR.
function within(path, directory) {
	return index(path "/", directory "/") == 1
}

function add(source, path, type, options) {
	print source, root (path == "/" ? "" : path), type, options, 0, 0
}

NF != 6 || seen[$2]++ || $3 == "autofs" { next }
within($2, jails) || within($2, "/tmp") || within($2, "/var/tmp") { next }

# These show each process its own view, which nullfs cannot pass on.
$3 ~ /^(devfs|fdescfs|procfs|linprocfs|linsysfs)$/ {
	add($3, $2, $3, ($3 == "fdescfs" && $2 != "/dev/fd" ? "rw,linrdlnk" : "rw"))
	next
}

# nullfs does not inherit these flags from the file system below it.
{
	options = $4 ~ /(^|,)ro(,|$)/ ? "ro" : "rw"
	add($2, $2, "nullfs", options ($4 ~ /nosuid/ ? ",nosuid" : "") ($4 ~ /noexec/ ? ",noexec" : ""))
}

END {
	add(private "/tmp", "/tmp", "nullfs", "rw,nosuid")
	add(private "/var-tmp", "/var/tmp", "nullfs", "rw,nosuid")
	if (within(tmpdir, "/tmp"))
		add(tmpdir, tmpdir, "nullfs", "rw,nosuid")
}
