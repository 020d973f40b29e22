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
}
