package sshtest

// The cases here are run against this package's sshd, and against FreeBSD nodes.

// CommandsToStop each leave a process "sleep 302" that is hard to reach in its own way.
var CommandsToStop = []string{"sleep 302 | cat", "exec env -i sleep 302", "sleep 302 &", "timeout 900 sleep 302; true"}

// CopySources is a script that makes the sources of CopyCases.
const CopySources = `umask 022; echo new >f; chmod 775 f; ln -s f link; mkfifo pipe; echo new >theirs; chown 5:5 theirs; chmod 6755 theirs
		mkdir -p d/empty; echo new >d/.a; ln -s empty d/l; chmod 4750 d/.a; chmod 2770 d; chown -R 5:5 d/empty`

// Listing is a script that shows each entry's mode and content or its link's target, and then what root does not own.
const Listing = `find . -mindepth 1 | LC_ALL=C sort | while IFS= read -r f; do
	if [ -L "$f" ]; then printf '%s->%s ' "${f#./}" "$(readlink "$f")"; continue; fi
	if [ -f "$f" ]; then what="=$(cat "$f")"; else what=/; fi
	mode=$(stat -c %a "$f" 2>/dev/null || stat -f %Mp%Lp "$f")
	printf '%s%s:%s ' "${f#./}" "$what" "${mode#0}"; done; find . ! -user root`

const tree = "d/:2770 d/.a=new:4750 d/empty/:755 d/l->empty"

// CopyCases each copy Source to Dest, in a directory that the script Before has filled. After is its Listing then.
// The copy fails if there is a Complaint.
var CopyCases = []struct{ Before, Source, Dest, After, Complaint string }{
	{"", "f", "g", "g=new:775", ""},
	{"", "theirs", "März", "März=new:755", ""},
	{"", "link", "", "link=new:775", ""},
	{"echo old >g; ln g held", "f", "g", "g=new:775 held=old:644", ""},
	{"", "f", `-a b'"$(id)\n*`, `-a b'"$(id)\n*=new:775`, ""},
	{"", "d", "d", tree, ""},
	{"", "d/", "", tree, ""},
	{"", "d/.", "", ".a=new:4750 empty/:755 l->empty", ""},
	{"mkdir -p d/x; ln -s x d/l; echo old >d/.a", "d", "", "d/:755 d/.a=new:4750 d/empty/:755 d/l->empty d/x/:755", ""},
	{"", "f", "no/", "", "there is no directory"},
	{"mkdir f", "f", "", "f/:755", "f is a directory"},
	{"mkdir d; echo old >d/empty", "d", "", "d/:755 d/empty=old:644", "empty is not a directory"},
}
