package lab_test

import (
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

// checkFreeBSDHeadNFS needs a head with the installer's ZFS layout, and a node that is up.
func checkFreeBSDHeadNFS(t *testing.T, l *labtest.Lab, nodeName string) {
	node := l.On(nodeName)
	l.Sh(t, "sockstat -4l -P udp -p 2049", lab.HeadAddress+":2049")

	// The node mounted /home before either dataset was there.
	l.Sh(t, "muster user add dora; echo 'erik:4100::::::::' | adduser -w no -f -; muster apply")
	l.Is(t, "df /home/dora /home/erik | awk 'NR > 1 { print $NF }'", "/home/dora\n/home/erik")
	l.Sh(t, "for user in dora erik; do chmod 1777 /home/$user; echo $user >/home/$user/name; done")
	node.Is(t, "cat /home/dora/name /home/erik/name; stat -f %u /home/erik", "dora\nerik\n4100")
	node.Sh(t, "su demo -c 'echo written >/home/dora/from-node; chgrp demo /home/dora/from-node'")
	l.Is(t, "cat /home/dora/from-node; stat -f %Sg /home/dora/from-node", "written\ndemo")

	release := node.HoldLock(t, "/home/dora/lock")
	l.IsLocked(t, "/home/dora/lock")
	release()
	l.GetsLock(t, "/home/dora/lock")

	// The root of NFSv4 is /, which must open nothing that is not exported.
	node.Sh(t, "mkdir /tmp/head; mount -t nfs -o nfsv4,retrycnt=1 "+lab.HeadAddress+":/ /tmp/head")
	defer node.Sh(t, "umount /tmp/head; rmdir /tmp/head")
	node.Is(t, "cat /tmp/head/home/dora/name", "dora")
	node.Fails(t, "cat /tmp/head/etc/hosts")
}
