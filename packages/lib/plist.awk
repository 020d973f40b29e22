# Turns a packing list into lines of: kind, owner, group, mode, absolute path, and for a
# sample the path of its copy. Kind is file, dir or sample; a mode of "-" is the staged one.
function absolute(path) { return path ~ /^\// ? path : prefix "/" path }
function either(value, fallback) { return value != "" ? value : fallback }

BEGIN { OFS = "\t" }
/^[ \t]*$/ || /^@comment/ { next }
$1 == "@owner" { owner = $2; next }
$1 == "@group" { group = $2; next }
$1 == "@mode" { mode = $2; next }
{
	kind = "file"
	path = $0
	copy = ""
	split("", attribute)
	if (/^@/) {
		split(substr($1, 2), attribute, /[(,)]/)
		kind = either(attribute[1], "file")
		sub(/^[^ \t]+[ \t]+/, "", path)
	}
	if (kind == "sample") {
		path = $2
		copy = absolute(either($3, substr(path, 1, length(path) - length(".sample"))))
	} else if (kind != "file" && kind != "dir") {
		print "pkg-plist: the cross build does not know @" kind > "/dev/stderr"
		exit 1
	}
	print kind, either(attribute[2], either(owner, "root")), either(attribute[3], either(group, "wheel")),
	    either(attribute[4], either(mode, "-")), absolute(path), copy
}
