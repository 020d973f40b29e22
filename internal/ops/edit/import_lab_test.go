package edit_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestAnImportUpdatesALiveSite(t *testing.T) {
	if err := lab.CanWire(); err != nil {
		t.Skip(err)
	}
	l := labtest.Start(t, lab.Options{Nodes: 1, Wired: true, Settings: "[services]\nnfs = false\ngmetad = false\nnagios = false\n"}).EitherHead(t)

	// The BMC itself judges the password.
	const setPassword = `printf 'Hostname,IPMI Password\nR01N01,%s\n' "$password" | muster node import --update -; `
	const right = "password=$(cat $state/secrets/bmc/default); "
	l.Fails(t, "password=wrong; "+setPassword+"muster power status r01n01", "changed r01n01")
	l.Sh(t, right+setPassword+"muster power status r01n01", "r01n01: the BMC's password", " on")

	demo := l.As(lab.DemoUser)
	demo.Sh(t, "qsub -o /dev/null -j y -b y sleep 1000")
	demo.Eventually(t, "qstat -s r", "r01n01")
	for _, option := range []string{"--dry-run", "", "--no-apply"} {
		l.Fails(t, `printf 'name,ip\nr01n01,10.5.7.7\n' | muster node import --update `+option+" -", "the address 10.5.7.7, and end job")
	}
	l.Sh(t, `printf 'name,cores\nr01n01,7\n' | muster node import --update --dry-run -`, "would change r01n01")
	l.Sh(t, `printf 'name,cores\nr01n01,7\n' | muster node import --update -; qconf -se r01n01; qstat -f`, "/1/7")
}
