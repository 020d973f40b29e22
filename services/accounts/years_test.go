package accounts_test

import (
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"muster/lab/labtest"
)

// checkProjects needs ada and boss, and leaves the site as it was.
func checkProjects(t *testing.T, lab *labtest.Lab) {
	settings, node := lab.HeadPlatform().SiteDir+"/cluster.toml", lab.On("r01n02")
	const describe = "for group in astro climate chemists; do getent group $group || true; done | cut -d: -f 1,3,4 | sed 's/:$//'"
	lab.KeepSite(t)
	lab.Sh(t, "cp "+settings+" "+settings+".plain")
	t.Cleanup(func() { lab.Sh(t, "rm "+settings+".plain") })
	lab.AddSettings(t, "[projects.astro]\nmembers = ['ada', 'boss']\n[projects.climate]\ngid = 3000\n[projects.chemists]\nmembers = ['ada']")
	lab.Sh(t, "muster user set boss --join climate", "add the group astro with gid "+astroGID)
	want := "astro:" + astroGID + ":ada,boss\nclimate:3000:boss\nchemists:1600:ada"
	lab.Is(t, describe, want)
	node.Is(t, describe, want)
	lab.Is(t, "muster apply", "nothing to change")

	// The group decides over NFS, in a job.
	lab.Sh(t, "install -d -g astro -m 2770 /home/astro-data")
	t.Cleanup(func() { lab.Sh(t, "rm -r /home/astro-data") })
	lab.As("ada").Is(t, "timeout 240 qrsh -now no 'echo stars >/home/astro-data/log'; ls -l /home/astro-data/log | awk '{ print $4 }'", "astro")

	lab.Fails(t, "muster user add astro", "the group of the project astro")
	lab.Fails(t, "muster user add eve --uid 3000", "climate")
	lab.Sh(t, "muster user set ada --leave astro")
	node.Is(t, "getent group astro | cut -d: -f 4", "boss")
	lab.Is(t, "getent group astro | cut -d: -f 4", "boss")

	// Without the projects, only the group that the head had before is left. A project that returns has its gid again.
	lab.Sh(t, "cp "+settings+".plain "+settings+"; muster apply --force", "remove the group astro")
	lab.Is(t, describe, "chemists:1600")
	lab.AddSettings(t, "[projects.climate]")
	lab.Sh(t, "muster apply", "add the group climate with gid 3000")
	lab.Sh(t, "echo 'gid = 1600' >>"+settings)
	lab.Fails(t, "muster apply", "cluster.toml: projects.climate: its gid is that of the head's group chemists (1600)")
	lab.Sh(t, "sed -i.plain2 's/^gid = 1600/gid = 3001/' "+settings+"; rm "+settings+".plain2; muster apply", "its files keep 3000")
	lab.Is(t, describe, "climate:3001\nchemists:1600")
}

// astroGID is what that name gives. It must be the same in every release.
const astroGID = "95011"

// checkNodeLogins needs the admin boss, whose key is in the site.
func checkNodeLogins(t *testing.T, lab *labtest.Lab) {
	boss, node := asLocked(lab, "boss"), lab.On("r01n02")
	const entry = "getent passwd boss | cut -d: -f 5,7"
	lab.Sh(t, "muster user set boss --shell /opt/local/bin/bash --full-name 'The Boss' --expires 2099-01-01")
	shell := node.Sh(t, "ls /bin/bash /usr/local/bin/bash /bin/sh 2>/dev/null | grep -m 1 bash || echo /bin/sh")
	node.Is(t, entry, "The Boss:"+shell)
	boss.Is(t, ssh+"r01n02 id -un", "boss")

	lab.Sh(t, "muster user lock boss --no-apply; muster user lock boss")
	boss.Fails(t, ssh+"r01n02 true", "Permission denied")
	lab.Sh(t, "muster user unlock boss")
	boss.Is(t, ssh+"r01n02 id -un", "boss")

	lab.Sh(t, "muster user set boss --shell csh-restricted --expires 2001-01-01", "boss expired on 2001-01-01", "has no csh-restricted")
	node.Is(t, entry, "The Boss:/usr/sbin/nologin")
	boss.Fails(t, ssh+"r01n02 true", "Permission denied")

	// A head that has lost the account, as a rebuilt one has, gets all of it back.
	head := lab.HeadPlatform()
	account := "grep ^boss: " + head.LockFile + " | cut -d: -f 2,8; " + entry + "; grep -c . /home/boss/.ssh/authorized_keys"
	before := lab.Sh(t, account, "The Boss:/usr/sbin/nologin")
	lab.Sh(t, shellescape.QuoteCommand(head.RemoveUser)+" boss; rm /home/boss/.ssh/authorized_keys; muster apply")
	lab.Is(t, account, before)

	lab.Sh(t, "muster user set boss --shell '' --full-name '' --expires never")
	node.Is(t, entry, "boss:/bin/sh")
	boss.Is(t, ssh+"r01n02 id -un", "boss")
}

// checkKeys needs the admin boss, whose key is in the site.
func checkKeys(t *testing.T, lab *labtest.Lab) {
	boss := lab.As("boss")
	with := func(key string) string { return ssh + "-o IdentitiesOnly=yes -i " + key + " r01n02 id -un" }
	boss.Sh(t, `cp .ssh/authorized_keys first.pub; for key in own laptop; do ssh-keygen -qt ed25519 -N '' -C $key -f $key; done
		printf %s "$(cat own.pub)" >>.ssh/authorized_keys`)
	lab.Sh(t, "muster user set boss --key /home/boss/laptop.pub")
	boss.Fails(t, with(".ssh/id_ed25519"), "Permission denied")
	boss.Is(t, with("laptop")+"; "+with("own"), "boss\nboss")

	boss.Sh(t, "echo \"no-pty $(cut -d ' ' -f 1,2 laptop.pub) a copy\" >>.ssh/authorized_keys")
	lab.Sh(t, "muster user set boss --add-key /home/boss/first.pub --remove-key laptop")
	boss.Fails(t, with("laptop"), "Permission denied")
	boss.Is(t, "cut -d ' ' -f 2 .ssh/authorized_keys", boss.Sh(t, "cut -d ' ' -f 2 own.pub first.pub"))

	boss.Sh(t, "rm -r .ssh/authorized_keys")
	lab.Sh(t, "muster user set boss --key /home/boss/first.pub")
	boss.Is(t, with(".ssh/id_ed25519"), "boss")
}

// headLogins starts an sshd on the head's loopback with the system's PAM, and one without, and gives ada the password "engine".
const headLogins = `dir=/home/ada/sshd; mkdir $dir; ssh-keygen -qt ed25519 -N '' -f $dir/key
printf '#!/bin/sh\necho engine\n' >$dir/password; chmod 755 $dir $dir/password
for server in 2201:yes 2202:no; do
	/usr/sbin/sshd -f /dev/null -h $dir/key -o ListenAddress=127.0.0.1:${server%:*} -o UsePAM=${server#*:} -o PasswordAuthentication=yes \
		-o PidFile=$dir/${server#*:}.pid $(/usr/sbin/sshd -G -f /dev/null -o PerSourcePenalties=no >/dev/null 2>&1 && echo -o PerSourcePenalties=no)
done
if [ -e /etc/master.passwd ]; then
	echo engine | pw usermod ada -h 0 -e 4000000000
else
	usermod -p "$(openssl passwd -6 engine)" -e 2096-01-01 ada
fi`

// tryHeadLogins prints a word for each way into the head.
const tryHeadLogins = `export SSH_ASKPASS=$HOME/sshd/password SSH_ASKPASS_REQUIRE=force
for port in 2201 2202; do for method in publickey password; do
	ssh -n -p $port -o PreferredAuthentications=$method -o NumberOfPasswordPrompts=1 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null \
		127.0.0.1 echo in 2>/dev/null | grep -x in || echo out &
done; done | xargs`

// asLocked is lab.As for a user whom su would refuse, as if in a session from before the lock.
func asLocked(lab *labtest.Lab, name string) labtest.Shell {
	become := "chroot --userspec=NAME:NAME /"
	if lab.IsFreeBSD() {
		become = "chroot -u NAME -g NAME /"
	}
	return lab.Behind(strings.ReplaceAll("HOME=/home/NAME "+become+" sh -c", "NAME", name))
}

// checkHeadLogins needs ada, who is no admin, and whose key is in the site.
func checkHeadLogins(t *testing.T, lab *labtest.Lab) {
	head := lab.HeadPlatform()
	asAda := asLocked(lab, "ada")
	const open, shut = "in in in in", "out out out out"
	account := "grep ^ada: " + head.LockFile + " | cksum"
	lab.KeepSite(t)
	lab.Sh(t, headLogins)
	t.Cleanup(func() { lab.Sh(t, "kill $(cat /home/ada/sshd/*.pid); rm -rf /home/ada/sshd") })
	asAda.Eventually(t, tryHeadLogins, open)
	before := lab.Sh(t, account)

	// The day comes while the site does not even load.
	settings := head.SiteDir + "/cluster.toml"
	cronJob := "sed -n 's/^[*].* root //p' " + head.ExpiryFile + " | sh"
	lab.Sh(t, "muster user set ada --expires 2099-01-01")
	lab.Is(t, cronJob, "")
	lab.Sh(t, "cp "+settings+" "+settings+".whole; echo '[half' >>"+settings+"; cd "+head.StateDir+`
		sed 's/"lock_at":[0-9]*/"lock_at":1000/' logins.json >logins.new; mv logins.new logins.json`)
	lab.Sh(t, cronJob, "lock the account ada")
	lab.Is(t, cronJob, "")
	asAda.Is(t, tryHeadLogins, shut)
	const submit = "qsub -h -b y true && qdel -u ada"
	asAda.Fails(t, submit, "ada")
	lab.Sh(t, "mv "+settings+".whole "+settings+"; muster user set ada --expires never; test ! -e "+head.ExpiryFile)
	asAda.Sh(t, submit, "has been submitted")
	lab.Is(t, account, before)

	lab.Sh(t, "muster user lock ada", "lock the account ada")
	asAda.Is(t, tryHeadLogins, shut)
	asAda.Fails(t, submit, "ada")
	lab.Is(t, "muster apply", "nothing to change")
	lab.Sh(t, "muster user unlock ada")
	lab.Is(t, account, before)
	asAda.Is(t, tryHeadLogins, open)

	// What the head's own commands did lasts until the site says otherwise.
	const entry = "getent passwd ada | cut -d: -f 5,7"
	lab.Sh(t, strings.Join(head.ChangeUser("ada", "-s", "/bin/csh"), " ")+"; muster user set ada --full-name Countess")
	lab.Is(t, entry, "Countess:/bin/csh")
	lab.Sh(t, "muster user set ada --shell /opt/bin/sh")
	lab.Is(t, entry, "Countess:/bin/sh")
	lab.AddToTable(t, "access", "head_shell = false")
	lab.Sh(t, "muster apply; muster user push")
	asAda.Is(t, tryHeadLogins, shut)
	asAda.Sh(t, ssh+"-p 2201 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -W r01n02:22 127.0.0.1 || true", "SSH-2.0-OpenSSH") // as a jump host
	lab.Is(t, entry+"; getent passwd boss | cut -d: -f 7", "Countess:/usr/sbin/nologin\n/bin/sh")
	lab.On("r01n02").Is(t, entry, "Countess:/bin/sh")
	lab.Sh(t, "grep -v ^head_shell "+settings+" >"+settings+".new; mv "+settings+".new "+settings+"; muster user set ada --shell ''")
	lab.Is(t, entry, "Countess:/bin/csh")
	lab.Sh(t, strings.Join(head.ChangeUser("ada", "-s", "/bin/sh"), " "))
}
