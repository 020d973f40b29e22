package apply_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"muster/lab/labtest"
	"muster/netboot-image/imagetest"
)

func TestFailuresAndModes(t *testing.T) {
	t.Parallel()
	lab := labtest.New(t, 1)
	node := lab.On("r01n01")

	t.Run("an emptied group that the admin uses stays", func(t *testing.T) {
		lab.Sh(t, `muster node add 020000000061 --rack 6 --group gpu,inner,listed,limited,unused; cd /run
			qconf -aattr queue priority '[@gpu=5]' all.q
			printf 'group_name @mine\nhostlist @inner r06n01\n' >group; qconf -Ahgrp group
			qconf -sq all.q | sed 's/^qname.*/qname hand.q/; s/^hostlist.*/hostlist @listed r06n01/; s/^slots.*/slots 1,[r06n01=3]/; s/^priority.*/priority 0/' >queue; qconf -Aq queue
			printf '{\nname hand\nenabled TRUE\nlimit hosts {@limited} to slots=1\n}\n' >quota; qconf -Arqs quota
			qconf -aattr queue slots '[r06n01=7]' all.q`)
		lab.Sh(t, "muster node set r06n01 groups=", "@gpu stays, empty", "remove the host group @unused")
		lab.Is(t, "qconf -shgrpl | grep -v 'cores\\|rack' | xargs; muster apply", "@allhosts @gpu @inner @limited @listed @mine\nnothing to change")
		lab.Sh(t, "muster node set r06n01 groups=gpu; qconf -sq all.q@r06n01 | xargs", "priority 5")
	})
	t.Run("a removed host leaves what the admin made", func(t *testing.T) {
		lab.Sh(t, "muster node remove r06n01", "take r06n01 out of @mine", "take slots [r06n01=7] out of all.q", "out of hand.q")
		lab.Fails(t, "(qconf -sel; qconf -sq all.q,hand.q; qconf -shgrp @mine) | grep r06n01")
		lab.Is(t, "muster apply", "nothing to change")
	})
	t.Run("the scheduler's other steps follow one that fails", func(t *testing.T) {
		lab.Sh(t, `muster node add 020000000062 --rack 6
			printf '#!/bin/sh\ncase $* in *-mattr*) echo refused; exit 1 ;; esac\nexec /usr/bin/qconf "$@"\n' >/usr/local/bin/qconf; chmod +x /usr/local/bin/qconf
			printf '[scheduler]\nshort_percent = 50\n' >>/etc/muster/cluster.toml`)
		lab.Fails(t, "muster node remove r06n01", "scheduler: qconf", "refused")
		lab.Is(t, "rm /usr/local/bin/qconf; qconf -sel", "r01n01")
		lab.Sh(t, "muster apply", "for short jobs")
	})
	t.Run("accounts and keys arrive though other services fail", func(t *testing.T) {
		lab.Sh(t, `cd /etc/muster; mkdir -p overlays/all/etc; echo hello >overlays/all/etc/greeting; muster apply; cp cluster.toml /run/
			ssh-keygen -q -t ed25519 -N '' -f /run/key
			printf '[software]\ntree = "/nowhere"\n' >>cluster.toml; touch overlays/stray; echo junk >/etc/nagios4/local/junk.cfg`)
		failures := []string{"software: software.tree", "overlays: /etc/muster/overlays/stray", "nagios: the new settings fail", "1 of 2 nodes have the change", "status 1"}
		lab.Sh(t, "muster node add --no-apply 020000000063; muster user add ada --key /run/key.pub || echo status $?", failures...)
		node.Sh(t, "id ada; grep ssh-ed25519 /home/ada/.ssh/authorized_keys")
		lab.Sh(t, "qconf -se r01n02; cd /var/lib/muster/nodeconf; ls overlays/all/etc/greeting common/profile.d/use.sh")
		lab.Sh(t, "muster user remove ada || echo status $?", failures...)
		node.Fails(t, "id ada")
		lab.Sh(t, "cd /etc/muster; cp /run/cluster.toml .; rm overlays/stray /etc/nagios4/local/junk.cfg; muster node remove r01n02")
	})

	const modes = `find /var/lib/muster /var/lib/muster.private /etc/nagios4/muster /etc/nagios4/local /usr/local/share/examples/muster \( -name records -o -name root -type d \) -prune -o -printf '%m %p\n' | sort -k2`
	t.Run("the caller's umask reaches nothing", func(t *testing.T) {
		node.Sh(t, "mkdir -m 700 /etc/private")
		lab.Sh(t, `cd /etc/muster/overlays/all/etc; mkdir -m 700 new private; touch new/.open 'new/a b' private/key; chmod 666 new/.open; chmod 600 private/key; muster apply`)
		before := lab.Sh(t, modes, "700 /var/lib/muster.private/secrets\n", "700 /var/lib/muster.private/undo\n")
		for _, umask := range []string{"027", "077", "000"} {
			lab.Sh(t, `cd /var/lib/muster; rm -r nodeconf libexec pending /etc/nagios4/muster /usr/local/share/examples/muster; systemctl stop dnsmasq
				umask `+umask+"; muster apply; muster user push")
			lab.Is(t, modes, before)
			lab.Is(t, "awk '$1 == \"Umask:\" { print $2 }' /proc/$(pgrep -ox dnsmasq)/status", "0022")
			lab.Is(t, "umask "+umask+`; rm -rf /run/draft*; export MUSTER_SITE=/run/draft
				muster init --name d --network 10.9.0.0/16 --head 10.9.0.1 2>/dev/null; muster render /run/draft.out 2>/dev/null
				stat -L -c %a /run/draft /run/draft/nodes.csv /run/draft.state /run/draft.state/secrets /run/draft.out/etc | xargs`, "755 644 755 700 755")
			node.Is(t, "cd /etc; stat -c %a . new new/.open 'new/a b' private private/key | xargs", "755 700 664 644 700 600")
		}
	})
	t.Run("an image is the same under any umask", func(t *testing.T) {
		sets := filepath.Join(lab.Dir, "sets")
		if err := errors.Join(os.Mkdir(sets, 0o755), imagetest.WriteSets(sets)); err != nil {
			t.Fatal(err)
		}
		build := func(umask string) string {
			lab.Sh(t, "umask "+umask+"; muster image build --sets /run/lab/sets u"+umask)
			return lab.Sh(t, "cd /var/lib/muster/images/u"+umask+"; find . -printf '%m %p\\n' | sort -k2", "644 ./record.json")
		}
		if usual := build("022"); build("077") != usual || build("000") != usual {
			t.Error("the modes differ")
		}
	})
	t.Run("what an earlier muster made under a bad umask is repaired", func(t *testing.T) {
		before := lab.Sh(t, "muster apply >/dev/null 2>&1; "+modes)
		lab.Sh(t, `cd /var/lib/muster; chmod 640 images/u022/inventory images/u022/record.json; chmod 644 secrets/store
			find . ../muster.private /etc/nagios4/muster /etc/nagios4/local /usr/local/share/examples/muster -type d ! -path '*/originals*' ! -path './images/*' -exec chmod 750 {} +`)
		lab.Sh(t, "muster user push; muster apply --dry-run", "give /var/lib/muster/nodeconf/overlays/all/etc mode 0755")
		node.Is(t, "stat -c %a /etc /etc/ssh | xargs", "755 755")
		lab.Sh(t, "muster apply")
		lab.Is(t, modes, before)
		lab.Is(t, "muster apply", "nothing to change")
	})
}
