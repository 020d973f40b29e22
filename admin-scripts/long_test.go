package adminscripts_test

import (
	"path/filepath"
	"testing"

	"muster/lab/labtest"
)

func TestLongKickexecds(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.JobDirectory(t, "demo")
	t.Cleanup(func() { l.On(l.Nodes[0]).Sh(t, execd+" || sh /etc/muster/execd restart") })
	checkKickexecds(t, l, "lockf -k")
}

// serveEndpoints starts one sshd, on the lab's switch, that answers on every address of 10.5.200.0/22.
const serveEndpoints = `ssh-keygen -qt ed25519 -N '' -f host_key; ssh-keygen -qt ed25519 -N '' -f key
echo "* $(cat host_key.pub)" >known_hosts
ip netns add endpoints
ip link add endpoints up master switch type veth peer name eth0 netns endpoints
ip -n endpoints -batch - <<END
link set lo up
link set eth0 up
address add 10.5.200.1/16 dev eth0
route add local 10.5.200.0/22 dev lo
END
mkdir -p /run/sshd
ip netns exec endpoints /usr/sbin/sshd -f /dev/null -E "$PWD/log" -h "$PWD/host_key" -o "PidFile $PWD/pid" \
	-o "AuthorizedKeysFile $PWD/key.pub" -o "SetEnv HOME=$PWD" -o 'StrictModes no' -o 'MaxStartups 2000' -o 'LogLevel ERROR'`

func TestLongAThousandEndpoints(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	here, there := t.TempDir(), l.Sh(t, "mktemp -d")
	outer := l.Outer().After("cd " + here)
	t.Cleanup(func() {
		outer.Sh(t, "[ ! -s pid ] || kill $(cat pid); ip link delete endpoints || true; ip netns delete endpoints")
		l.Sh(t, "rm -r "+there)
	})
	outer.Sh(t, serveEndpoints)
	for _, file := range []string{"key", "known_hosts"} {
		l.Put(t, filepath.Join(here, file), filepath.Join(there, file))
	}
	// Each endpoint prints the address that it was reached at, which must be the name that muster puts before it.
	l.Is(t, "cd "+there+`; muster --site none run -i key --known-hosts known_hosts --fanout 16 --connect-timeout 240 \
			-c 'set -- $SSH_CONNECTION; echo $3' '10.5.[200-203].[1-250]' >out
		awk '$1 == $2 ":" && !seen[$1]++ { right++ } END { print right, NR }' out`, "1000 1000")
}
