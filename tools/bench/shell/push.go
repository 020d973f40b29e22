package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
)

// pushSetup makes nodes of the endpoints. Each has an /etc of its own, and runs the real configure with all its hooks on it.
// A bind mount stands in for NFS. They run no daemon and mount nothing, and the one sshd is not told of their stamps.
const pushSetup = `cd "$1"
ip address add 10.5.0.1/32 dev lo
sed -i '/^\[\[mounts\]\]/,/^$/d' site/cluster.toml
mkdir -p site/overlays/all/etc site/overlays/all/templates/etc image/ssh etc
echo 'This is {{.Name}}' >site/overlays/all/templates/etc/issue
cp -a /etc/alternatives /etc/ld.so.cache image/
rm -f $(find image/alternatives -mindepth 1 ! -name awk)
echo 'root:x:0:0::/root:/bin/sh' >image/passwd
echo 'root:x:0:' >image/group
: >image/fstab
for address in $(sed 1d site/nodes.csv | cut -d, -f3); do cp -a image "etc/$address"; done
mount -t tmpfs tmpfs /usr/libexec
mkdir /usr/libexec/muster
cat >/usr/libexec/muster/fetch-settings <<END
#!/bin/sh
set -- \$SSH_CONNECTION
exec unshare --mount sh -ec "mount -n --bind $PWD/etc/\$3 /etc; exec sh $PWD/site.state/nodeconf/configure \$3"
END
chmod 755 /usr/libexec/muster/fetch-settings`

// pushRender changes a file for every node, and puts what apply would into the state directory.
const pushRender = `date +%s%N >"$1/site/overlays/all/etc/motd"
rm -f "$1/site.state/known_hosts"; bin/muster --site "$1/site" render "$1/out"
cd "$1"; cp -a "out$1/." .
cp known_hosts site.state/known_hosts
cp site.state/nodeconf/common/ssh/authorized_keys/root authorized_keys`

func shell(script string) error {
	if output, err := exec.Command("sh", "-ec", script, "sh", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// comparePush takes the commands in turn, as compareSpeed does.
func comparePush(c *cluster, count int) error {
	muster := []string{"bin/muster", "--site", dir + "/site"}
	push := slices.Concat(muster, []string{"push", "-f", *fanout, "@all"})
	tests := []struct {
		name, before string
		command      []string
		lines        int
	}{
		{"run -c true", "", slices.Concat(muster, []string{"run", "-f", *fanout, "-c", "true", "@all"}), 0},
		{"push, one file changed", pushRender, push, 1},
		{"push, nothing changed", "", push, 1},
	}
	// The first push stands in for the nodes' boot.
	if err := shell("(" + pushSetup + ")\n(" + pushRender + ")\nbin/muster --site \"$1/site\" push -f " + *fanout + " @all"); err != nil {
		return err
	}
	costs := make([][]cost, len(tests))
	for range *rounds {
		for i, test := range tests {
			if err := shell(test.before); err != nil {
				return err
			}
			spent, err := measure(test.command, test.lines)
			if err != nil {
				return err
			}
			costs[i] = append(costs[i], spent)
		}
	}
	if err := shell(`cd "$1"; test "$(cat etc/*/motd | grep -cxFf site/overlays/all/etc/motd)" = ` + strconv.Itoa(len(c.addresses))); err != nil {
		return fmt.Errorf("some endpoints lack the last file: %w", err)
	}
	fmt.Printf("%d endpoints, whose work shares this machine's cores; fan-out %s, median of %d\n", count, *fanout, *rounds)
	fmt.Printf("  %-24s %8s %12s %11s %12s\n", "", "wall s", "times run's", "head CPU s", "times run's")
	run := median(costs[0])
	for i, test := range tests {
		spent := median(costs[i])
		fmt.Printf("  %-24s %8.2f %12.2f %11.2f %12.2f\n", test.name, spent.wall, spent.wall/run.wall, spent.cpu, spent.cpu/run.cpu)
	}
	return nil
}
