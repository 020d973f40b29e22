package adminscripts_test

import (
	"fmt"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/fanout/sshtest"
	"muster/lab/labtest"
)

func TestLongCopy(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	node := l.On("r01n01")
	from, to := l.Sh(t, "mktemp -d"), node.Sh(t, "mktemp -d")
	t.Cleanup(func() { l.Sh(t, "rm -r "+from+"; ssh -n r01n01 rm -r "+to) })
	l.Sh(t, "cd "+from+"; "+sshtest.CopySources)

	// Each case has a directory of its own, so that one login prepares all, and one lists all.
	prepare, list := "umask 022\n", ""
	for i, c := range sshtest.CopyCases {
		prepare += fmt.Sprintf("mkdir %s/%d; cd %[1]s/%d\n%s\n", to, i, c.Before)
		list += fmt.Sprintf("cd %s/%d; printf '<'; %s; echo '>'\n", to, i, sshtest.Listing)
	}
	node.Sh(t, prepare)
	for i, c := range sshtest.CopyCases {
		said, err := l.Try(shellescape.QuoteCommand([]string{"muster", "copy", "--connect-timeout", "240", from + "/" + c.Source, fmt.Sprintf("%s/%d/%s", to, i, c.Dest), "r01n01"}))
		if (err == nil) != (c.Complaint == "") || !strings.Contains(said, c.Complaint) {
			t.Errorf("%s to %q: %v, saying %q", c.Source, c.Dest, err, said)
		}
	}
	left := strings.Split(node.Sh(t, list), "\n")
	for i, c := range sshtest.CopyCases {
		if got := strings.Trim(left[i], "< >"); got != c.After {
			t.Errorf("%s to %q left %s; want %s", c.Source, c.Dest, got, c.After)
		}
	}
}
