package faults

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

// killAtPoints runs command(0) whole to learn its length. Then it runs command(i) and kills
// it at a seeded share of that length, until count kills have struck.
func killAtPoints(t *testing.T, lab *labtest.Lab, count int, command func(i int) string, check func(i int, finished bool)) {
	random := rand.New(rand.NewPCG(1, 2))
	length, _ := strconv.ParseInt(lab.Sh(t, "start=$(date +%s%N); "+command(0)+" >/dev/null 2>&1; echo $(($(date +%s%N) - start))"), 10, 64)
	check(0, true)
	timeout := "timeout"
	if lab.IsFreeBSD() { // or it would wait for the daemons that the command starts, and kill them
		timeout += " --foreground --preserve-status"
	}
	struck, i := 0, 1
	for ; struck < count; i++ {
		delay := time.Millisecond + time.Duration(random.Float64()*float64(length))
		out := lab.Sh(t, fmt.Sprintf("%s -s KILL %f %s 2>&1 && echo status 0 || echo status $?", timeout, delay.Seconds(), command(i)))
		finished := strings.HasSuffix(out, "status 0")
		if finished {
			length = min(length, int64(delay)*5/4)
		} else if struck++; !strings.Contains(out, "status 137") {
			t.Fatalf("%s failed by itself:\n%s", command(i), out)
		}
		check(i, finished)
	}
	t.Logf("%d kills in %d runs", struck, i-1)
}

// tinySets puts made-up release sets into $scratch/sets.
func tinySets(t *testing.T, lab *labtest.Lab) {
	sets, onHead := t.TempDir(), lab.Sh(t, "mkdir -p $scratch/sets; echo $scratch/sets")
	if err := imagetest.WriteSets(sets); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"MANIFEST", "base.txz", "kernel.txz"} {
		lab.Put(t, filepath.Join(sets, name), onHead+"/"+name)
	}
}

// converges demands that one apply brings every service to the site, and leaves nothing for a second.
func converges(t *testing.T, lab *labtest.Lab) {
	t.Helper()
	lookUp := "busybox nslookup -type=a $name 10.5.0.1"
	if lab.IsFreeBSD() {
		// The lab's sets have no host or drill. This is a query for the address, and the answer must count one record.
		lookUp = `{ printf 'id\1\0\0\1\0\0\0\0\0\0'; for label in $(echo $name | tr . ' '); do printf "\\$(printf %o ${#label})$label"; done; printf '\0\0\1\0\1'; } >query
		[ $(nc -u -w 2 10.5.0.1 53 <query | od -An -j 7 -N 1 -t u1) = 1 ]`
	}
	lab.Sh(t, `muster apply; muster apply 2>&1 | grep -x 'nothing to change'
		cd $scratch; muster nodes | sort >site; qconf -sel | cut -d. -f1 | sort | diff site -
		awk '$1 == "host_name" && $2 ~ /^r[0-9]/ { print $2 }' $nagios/muster/nodes.cfg | sort | diff site -
		name=$(tail -n 1 site).cluster.internal; `+lookUp)
}

func TestKills(t *testing.T) {
	t.Parallel()
	checkKills(t, labtest.New(t, 1).EitherHead(t), labtest.Count(25, 300), labtest.Count(5, 100))
}

// checkKills runs on either head. It leaves nodes in the site, and images whose names start with "killed".
func checkKills(t *testing.T, lab *labtest.Lab, quickKills, slowKills int) {
	t.Run("node add", func(t *testing.T) {
		const site = "--site $scratch/big"
		lab.Sh(t, "muster init "+site+` --name big --network 10.5.0.0/16 --head 10.5.0.1
			awk 'BEGIN { print "mac,rack"; for (i = 0; i < 2000; i++) printf "0207%08x,%d\n", i, 1 + i / 40 }' | muster node import --no-apply `+site+" -; cp $scratch/big/nodes.csv $scratch/before")
		killAtPoints(t, lab, quickKills, func(i int) string {
			return fmt.Sprintf("muster node add --no-apply %s --name n%d 0208%08x", site, i, i)
		}, func(i int, finished bool) {
			change := lab.Sh(t, "muster nodes "+site+" >/dev/null; diff $scratch/before $scratch/big/nodes.csv | grep '^[<>]' | cut -d, -f1; cp $scratch/big/nodes.csv $scratch/before")
			if change != fmt.Sprintf("> n%d", i) && (finished || change != "") {
				t.Fatalf("run %d changed the file so: %q", i, change)
			}
		})
		lab.Is(t, "muster node add --no-apply "+site+" 020900000001 >/dev/null 2>&1; ls -A $scratch/big", "cluster.toml\nnodes.csv")
	})

	t.Run("apply", func(t *testing.T) {
		// Each run has a node to add, and every other one a node to remove.
		prepare := func(i int) {
			lab.Sh(t, fmt.Sprintf("muster node add --no-apply --name %s --cores %d 0208%08x", fmt.Sprintf("r%02dn%02d", 10+i/50, i%50+1), i%3+1, i))
			if i%2 == 1 {
				lab.Sh(t, `muster node remove --no-apply "$(muster nodes '@all!@rack1' | head -n 1)"`)
			}
		}
		prepare(0)
		killAtPoints(t, lab, slowKills, func(int) string { return "muster apply" }, func(i int, _ bool) {
			converges(t, lab)
			prepare(i + 1)
		})
	})

	t.Run("image build", func(t *testing.T) {
		tinySets(t, lab)
		killAtPoints(t, lab, slowKills, func(i int) string {
			return fmt.Sprintf("muster image build --sets $scratch/sets killed%d", i)
		}, func(i int, finished bool) {
			if _, err := lab.Try(fmt.Sprintf("muster image path killed%d", i)); err != nil && finished {
				t.Fatalf("build %d left no image", i)
			} else if err == nil {
				lab.Sh(t, fmt.Sprintf("muster image diff killed%d; diff -r --no-dereference -x muster-image -x '*.cpio*' -x '*.tar*' $(muster image path killed0) $(muster image path killed%[1]d)", i))
			}
		})
		// A builder outlives a killed muster, and holds its workspace until it ends.
		lab.Eventually(t, `muster image build --sets $scratch/sets "killed$(date +%s%N)" >/dev/null 2>&1
			echo "left: [$(find $state/images -maxdepth 2 -path '*/.*/root')]"`, "left: []")
	})
}
