package faults

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

func TestDamagedStateFiles(t *testing.T) {
	checkDamagedState(t, labtest.New(t, 1, "[services]", "nfs = false", "gmetad = false", "nagios = false").EitherHead(t), true)
}

// checkDamagedState runs on either head. Without everyDamage each file gets one, and each kind of damage a file.
func checkDamagedState(t *testing.T, lab *labtest.Lab, everyDamage bool) {
	tinySets(t, lab)
	lab.Sh(t, `muster image build tiny --sets $scratch/sets; muster drain r01n01; echo own | muster power password r01n01
muster node set r01n01 bmc=10.5.249.1; cd $state; mkdir -p outage upgrade; echo /scratch >>images/tiny/mountpoints
for file in groups.json logins.json; do [ -e $file ] || echo '{}' >$file; done
echo '{"last_id":1,"windows":[]}' >windows.json
muster auto pause; mkdir -p burn-in; echo '{"results":{}}' >burn-in/burn-in.json; echo '{"checked":"2020-01-01T00:00:00Z"}' >auto/power-saving.json
[ -e auto/rounds.json ] || echo '{}' >auto/rounds.json
echo '{"were_off":["r01n01"]}' >outage/outage.json
echo '{"image":"tiny","set":"@all","phase":"rolling","nodes":[{"name":"r01n01","state":"waiting"}]}' >upgrade/progress.json`)

	// Each is a script that prints the damaged file, given the sound one as its input.
	empty, junk, cut := ":", `printf '\0\377\1 junk\n'`, "head -c $(($(wc -c <$scratch/sound) - 2))"
	text := func(content string) string { return "echo " + shellescape.Quote(content) }
	anyJSON := []string{empty, junk, cut, text("null"), text("[1]"), "cat; echo more"}
	json := func(contents ...string) []string {
		damages := slices.Clone(anyJSON)
		for _, content := range contents {
			damages = append(damages, text(content))
		}
		return damages
	}
	for n, c := range []struct {
		file              string
		damages, commands []string
	}{
		{"drain/holds.json", json(`{"r01n01":null}`, `{"r01n01":[null]}`, `{"r01n01":[{}]}`, `{"r01n01":[]}`, `{"r01n01":"x"}`),
			[]string{"status", "drain r01n01", "resume r01n01"}},
		{"nodeconf/health/records/records.json", json(`{"r01n01":null}`, `{"r01n01":{}}`, `{"r01n01":{"mac":"m","events":[null]}}`, `{"r01n01":{"mac":1}}`),
			[]string{"health history", "health report", "health survey", "apply"}},
		{"outage/outage.json", json(`{}`, `{"were_off":null}`, `{"were_off":[null]}`, `{"were_off":"x"}`, `{"were_off":[],"machines":{"a":{}}}`),
			[]string{"outage start", "outage end"}},
		{"windows.json", json(`{"last_id":1,"windows":[null]}`, `{"last_id":1,"windows":[{"id":1,"all":true}]}`, `{"windows":1}`),
			[]string{"maintenance list", "maintenance add --at now --for 1h", "status", "apply"}},
		{"auto/rounds.json", json(`{"unsent":1}`), []string{"auto run", "auto status"}},
		{"auto/paused.json", json(`{}`), []string{"auto status", "auto run --unless-paused"}},
		{"auto/power-saving.json", json(`{}`, `{"checked":"2020-01-01T00:00:00Z","nodes":{"r01n01":null}}`), []string{"power saved"}},
		{"burn-in/burn-in.json", json(`{}`, `{"results":{"m":{}}}`, `{"results":{},"runs":[null]}`), []string{"burn-in --last r01n01"}},
		{"upgrade/progress.json", json(`{}`, `{"image":"tiny","phase":"rolling"}`, `{"image":"tiny","phase":"rolling","nodes":[null]}`, `{"image":"tiny","phase":"rolling","nodes":[{}]}`, `{"image":1}`),
			[]string{"upgrade --status", "upgrade --rollback", "upgrade tiny @all", "image use tiny r01n01"}},
		{"scheduler.json", json(`{}`, `{"hosts":null,"groups":{},"values":{}}`, `{"hosts":{},"groups":{},"values":{},"drains":[{}]}`, `{"hosts":[]}`),
			[]string{"apply", "drain r01n01"}},
		{"accounts.json", json(`{"5000":null}`, `{"5000":""}`, `{"ada":"ada"}`), []string{"apply", "user add ada"}},
		{"groups.json", json(`{"astro":null}`, `{"astro":{}}`, `{"astro":1}`), []string{"apply"}},
		{"logins.json", json(`{"ada":null}`, `{"ada":{}}`, `{"ada":1}`), []string{"apply"}},
		{"machines.json", json(`{"r01n01":null}`, `{"r01n01":""}`, `{"r01n01":1}`), []string{"apply", "health history"}},
		{"images/tiny/record.json", json(`{}`, `{"digest":"d","inputs":[null]}`, `{"digest":1}`), []string{"image list", "image diff tiny", "image path tiny"}},
		{"images/tiny/inventory", []string{empty, junk, cut, "head -n 3", text("null")}, []string{"image diff tiny"}},
		{"images/tiny/mountpoints", []string{empty, junk, cut, text("null")}, []string{"image diff tiny"}},
		{"../muster.private/secrets/bmc/r01n01", []string{empty, junk}, []string{"power status r01n01", "apply"}},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			path := filepath.Join(lab.HeadPlatform().StateDir, c.file)
			lab.Sh(t, "cp "+path+" $scratch/sound")
			t.Cleanup(func() { lab.Sh(t, "cp $scratch/sound "+path) })
			if !everyDamage {
				c.damages = c.damages[n%len(c.damages):][:1]
			}
			for _, damage := range c.damages {
				script := fmt.Sprintf("{ %s; } <$scratch/sound >$scratch/damaged; cp $scratch/damaged %s\n", damage, path)
				for _, command := range c.commands {
					script += fmt.Sprintf("muster %s || echo \"status $?\"; cmp $scratch/damaged %s; echo ----\n", command, path)
				}
				for i, out := range strings.Split(lab.Sh(t, script), "----")[:len(c.commands)] {
					for _, want := range []string{path + " is damaged", "`muster backup restore " + path + " --to /`", "status 1"} {
						if !strings.Contains(out, want) {
							t.Errorf("after `%s`, muster %s did not print %q:\n%s", damage, c.commands[i], want, out)
						}
					}
				}
			}
		})
	}
	t.Run("files that muster derives are written again", func(t *testing.T) {
		const derived = "known_hosts secrets/id_ed25519 dnsmasq/dhcp-hosts scheduler.txt nodeconf/health/images nodeconf/health/records/memory"
		sums := lab.Sh(t, "cd $state; { muster health survey; muster apply; } >/dev/null 2>&1; cksum "+derived)
		lab.Sh(t, "cd $state; for file in "+derived+"; do "+junk+" >$file; done; muster apply")
		lab.Is(t, "cd $state; cksum "+derived, sums)
		lab.Sh(t, "cd $state; printf '9999999999\\nr01n01 ' >$scratch/verdicts; sh libexec/check_health $scratch/verdicts r01n01 || echo status $?", "status 3")
	})
}
