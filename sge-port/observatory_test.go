package sge_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestObservatoryNeedsNoQconf(t *testing.T) {
	t.Parallel()
	l := labtest.New(t, 0)
	// The lab's own user would otherwise be one that the site deletes.
	l.Sh(t, "muster user remove demo")
	for _, name := range []string{"cluster.toml", "nodes.csv"} {
		l.Put(t, "../racks/testdata/observatory/"+name, "/etc/muster/"+name)
	}
	l.Sh(t, "muster apply")
	l.Is(t, "muster apply", "nothing to change")

	l.Is(t, "muster nodes | wc -l; qconf -sel | wc -l; qconf -ss | xargs", "333\n332\nhead login1")
	l.Is(t, `qstat -f -q all.q | awk '/^all.q/ { split($3, slots, "/"); sum += slots[3] } END { print sum }'`, "13440")
	l.Is(t, "qselect -q bigmem.q | cut -d@ -f2 | sort", l.Sh(t, "muster nodes @bigmem | sort"))
	l.Sh(t, "{ qconf -sq bigmem.q; qconf -se r11n12; qconf -se global; qconf -srqs; qconf -sstree; qconf -su project_climate; } | xargs",
		"projects astro", "h_rt 48:00:00", "gpu=2,slots=32", "matlab=10", "projects climate to slots=4000", "users {*} to slots=2000",
		"name=astro type=0 shares=60", "name=climate type=0 shares=40", "entries edsger,grace")
	ada := l.As("ada")
	job := submit(t, ada, "-q bigmem.q -l matlab=1 true")
	ada.Sh(t, "qstat -j "+job+" | xargs; muster why", "project: astro", "cannot start until nodes are back in service")
	l.As("edsger").Fails(t, "qsub -P astro -b y true", "no access")
}
