package accounts_test

import (
	"testing"

	"muster/lab/labtest"
)

func TestFreeBSDSchedulerIsTheOnlyWayIn(t *testing.T) {
	lab := labtest.FreeBSD(t)
	ada := addWithKey(t, lab, "ada", `--full-name 'Ada "$(id)" L'`)
	boss := addWithKey(t, lab, "boss", "--admin")
	t.Cleanup(func() { lab.Eventually(t, "muster user remove ada boss", "") })

	for _, name := range lab.Nodes {
		lab.On(name).Is(t, "pw usershow ada | cut -d: -f 1,2,8-", `ada:*:Ada "$(id)" L:/home/ada:/bin/sh`)
	}
	boss.Eventually(t, ssh+"r01n02 id -un", "boss")
	ada.Fails(t, ssh+"r01n02 true", "Permission denied")
	ada.Sh(t, "for try in 1 2 3 4 5 6; do "+ssh+"r01n02 true 2>&1 | grep 'Permission denied'; done")
	lab.On("r01n02").Is(t, "echo the head is still let in", "the head is still let in")
	ada.Is(t, "timeout 240 qrsh -now no 'uname; id -un'", "FreeBSD\nada")

	// The node's cron job locks an account whose day has come, with no word from the head.
	node := lab.On("r01n02")
	lab.Sh(t, "muster user set boss --shell tcsh --expires 2099-01-01")
	const entry = "grep ^boss: /etc/master.passwd | cut -d: -f 2,10"
	const cronJob = "sed -n 's/^0 .* root //p' /etc/cron.d/muster-accounts | sh; "
	node.Is(t, cronJob+entry, "*:/bin/tcsh")
	node.Is(t, "sed -i '' 's/:[0-9]*$/:1000/' /etc/muster/locks; "+cronJob+cronJob+entry, "*LOCKED**:/bin/tcsh")
	boss.Fails(t, ssh+"r01n02 true", "Permission denied")
}
