package accounts_test

import (
	"os"
	"strings"
	"testing"

	"muster/lab/labtest"
)

const ssh = "ssh -n -o BatchMode=yes "

// addWithKey adds a user who holds the private half of the key.
func addWithKey(t *testing.T, lab *labtest.Lab, name, flags string) labtest.Shell {
	t.Helper()
	lab.Sh(t, strings.ReplaceAll(`cd "$(mktemp -d)"; ssh-keygen -q -t ed25519 -N '' -f key
		muster user add NAME --key key.pub `+flags+`
		install -o NAME -m 600 key /home/NAME/.ssh/id_ed25519; rm -r "$PWD"`, "NAME", name), "2 of 2 nodes")
	return lab.As(name)
}

func TestAccounts(t *testing.T) {
	t.Parallel()
	lab := labtest.New(t, 2)
	node := lab.On("r01n02")
	ada := addWithKey(t, lab, "ada", `--full-name 'Adá "$(id)" & Co\'`)
	boss := addWithKey(t, lab, "boss", "--admin")

	t.Run("every node knows a new user at once", func(t *testing.T) {
		for _, name := range lab.Nodes {
			lab.On(name).Is(t, "getent passwd ada; getent group ada", `ada:*:5001:5001:Adá "$(id)" & Co\:/home/ada:/bin/sh`+"\nada:*:5001:")
		}
		lab.Is(t, "muster user list", "ada\nboss\ndemo")
		lab.Sh(t, "muster user list --json | tr -d ' \n'", `"name":"boss","uid":5002,"admin":true`)
		lab.Is(t, "muster apply", "nothing to change")
	})
	t.Run("no hash leaves the head", func(t *testing.T) {
		lab.Sh(t, `usermod -p '$6$salt$TheHashOfAda' ada; muster apply; muster user push; grep -q TheHashOfAda /etc/shadow`)
		lab.Is(t, "grep -rl TheHashOfAda /var/lib/muster /var/lib/muster.private /etc/muster || echo nowhere", "nowhere")
		node.Is(t, "grep -sl TheHashOfAda /etc/* /etc/muster/* || echo nowhere", "nowhere")
	})
	t.Run("the scheduler is the only way in", func(t *testing.T) {
		boss.Eventually(t, ssh+"r01n02 id -un", "boss")
		ada.Fails(t, ssh+"r01n02 true", "Permission denied")
		ada.Is(t, "timeout 240 qrsh -now no id -un", "ada")
		// Debian's shepherd, which lacks our patch, dies of keys typed before the prompt.
		ada.Sh(t, `{ timeout 200 sh -c 'until grep -qsF "$ " screen; do sleep 0.2; done'; echo 'echo on $(tty) >done; exit'
				timeout 30 sh -c 'until [ -s done ]; do sleep 0.2; done'; } |
			timeout 240 script -qefc 'qlogin -now no' screen || true; cat done`, "on /dev/pts/")
	})
	t.Run("the site can open ssh, and let admins' keys in as root", func(t *testing.T) {
		boss.Fails(t, ssh+"root@r01n02 true", "Permission denied")
		lab.Sh(t, `cp /etc/muster/cluster.toml /etc/muster/closed
			sed -i "/^.access.$/a user_ssh = true\nroot_keys = ['$(grep . /home/boss/.ssh/authorized_keys)']" /etc/muster/cluster.toml
			muster apply; muster user push`)
		ada.Eventually(t, ssh+"r01n02 id -un", "ada")
		boss.Is(t, ssh+"root@r01n02 id -un", "root")
		lab.Sh(t, "mv /etc/muster/closed /etc/muster/cluster.toml; muster apply")
		lab.Eventually(t, "muster user push", "2 of 2")
		ada.Eventually(t, "! "+ssh+"r01n02 true", "Permission denied")
	})
	t.Run("a login node lets every user in", func(t *testing.T) { checkLoginNode(t, lab) })
	t.Run("refusals change nothing", func(t *testing.T) {
		lab.Sh(t, "useradd -r printer; useradd -u 1500 carol; groupadd -g 1600 chemists")
		checkRefusals(t, lab)
	})
	t.Run("a project is a group", func(t *testing.T) { checkProjects(t, lab) })
	t.Run("shells, locks and expiry on nodes", func(t *testing.T) { checkNodeLogins(t, lab) })
	t.Run("shells, locks and expiry on the head", func(t *testing.T) { checkHeadLogins(t, lab) })
	t.Run("keys are replaced and revoked", func(t *testing.T) { checkKeys(t, lab) })
	t.Run("a user written in by hand is checked too", func(t *testing.T) {
		lab.Fails(t, `cp /etc/muster/cluster.toml /etc/muster/good; printf '[users.eve]\nuid = 1500\n' >>/etc/muster/cluster.toml; muster apply`, "number of the head's account carol")
		lab.Sh(t, "mv /etc/muster/good /etc/muster/cluster.toml; ! grep eve /var/lib/muster/nodeconf/common/muster/passwd")
	})
	t.Run("a node keeps its own accounts", func(t *testing.T) {
		node.Sh(t, "echo 'licensed:*:5003:5003::/:/bin/false' >>/etc/passwd.image")
		lab.Eventually(t, "muster user push", "2 of 2")
		lab.Sh(t, "muster user add dave")
		node.Is(t, "grep :5003: /etc/passwd /etc/group", "/etc/passwd:licensed:*:5003:5003::/:/bin/false")
	})
	t.Run("the head's own account is adopted, and never deleted", func(t *testing.T) { checkAdoption(t, lab) })
	t.Run("removal keeps files and numbers", func(t *testing.T) {
		lab.Sh(t, "muster user remove boss dave; rm -r /home/dave")
		lab.Is(t, "grep admins /etc/muster/cluster.toml", "admins = []")
		lab.Sh(t, "muster user add eve", "eve with uid 5004")
		checkRemoval(t, lab)
	})
	t.Run("a node that was off learns at boot", func(t *testing.T) {
		id := lab.Sh(t, "muster nodes --csv r01n02 | tail -1 | cut -d, -f2 | tr -d :")
		lab.Outer().Sh(t, "machine off "+id)
		lab.Sh(t, "muster user add fay", "1 of 2 nodes", "r01n02: unreachable")
		lab.Outer().Sh(t, "machine on "+id)
		node.Eventually(t, "id fay", "uid=5005")
	})
}

// checkLoginNode makes r01n01 a login node for a while. It needs ada, who is no admin.
func checkLoginNode(t *testing.T, lab *labtest.Lab) {
	ada := lab.As("ada")
	t.Cleanup(func() {
		lab.Eventually(t, "muster user push", "2 of 2")
		ada.Eventually(t, "! "+ssh+"r01n01 true", "Permission denied")
	})
	lab.KeepSite(t)
	lab.AddSettings(t, "[groups.login]\nrole = 'login'")
	lab.Sh(t, "muster node set r01n01 groups=login --force; muster user push")
	ada.Eventually(t, ssh+"r01n01 id -un", "ada")
	ada.Fails(t, ssh+"r01n02 true", "Permission denied")
}

// checkRefusals needs the user ada, and on the head alone a system account printer, an account carol (1500) and a group chemists (1600).
func checkRefusals(t *testing.T, lab *labtest.Lab) {
	describe := "cat /etc/passwd " + lab.HeadPlatform().SiteDir + "/cluster.toml"
	before := lab.Sh(t, describe)
	for command, want := range map[string]string{
		"add ada":                        "ada is a user already",
		"add eve eve":                    "eve is a user already",
		"add eve root":                   "the system or the scheduler uses that name",
		"add operator":                   "the system or the scheduler uses that name",
		"add printer":                    "the head's account printer",
		"add apps":                       "the owner of the home apps (0)",
		"add 'e;ve'":                     "cannot name a user",
		"add eve --uid 22":               "not from 1000 to 60000",
		"add eve --uid $(id -u ada)":     "ada's already",
		"add eve --uid 1500":             "the head's account carol",
		"add eve --uid 1600":             "the head's group chemists",
		"add carol --uid 1501":           "the head's account carol",
		"add eve --full-name a:0:0":      "without a colon",
		"add eve --key ~ada/.ssh/id_ed*": "id_ed25519:1: not an ssh public key",
		"remove ada nemo":                `no user "nemo"`,
	} {
		lab.Fails(t, "muster user "+command, want)
	}
	lab.Is(t, describe, before)
}

func checkAdoption(t *testing.T, lab *labtest.Lab) {
	lab.Sh(t, "muster user add carol", "uid 1500")
	lab.Sh(t, "muster user remove carol; id carol")
}

// checkRemoval removes ada, and adds her again.
func checkRemoval(t *testing.T, lab *labtest.Lab) {
	uid := lab.As("ada").Sh(t, "echo results >thesis; chmod 710 .; qsub -h -b y true >/dev/null; id -u")
	lab.Fails(t, "muster user remove ada", "qdel -u ada")
	lab.Sh(t, "echo letter >/var/mail/ada; chown ada /var/mail/ada; qdel -u ada; muster user remove ada")
	lab.Fails(t, "id ada || getent group ada")
	lab.On("r01n02").Eventually(t, "! id ada", "no such user")
	const kept = "cat /home/ada/thesis /var/mail/ada; ls -ld /home/ada | cut -c 1-10; ls -A /var/mail | grep ada"
	lab.Is(t, kept, "results\nletter\ndrwx--x---\nada")
	lab.Fails(t, "muster user add zoe --uid "+uid, "the owner of the home ada")
	lab.Sh(t, "muster user add ada", "ada with uid "+uid)
	lab.Is(t, kept, "results\nletter\ndrwx--x---\nada")
}

// checkNISUser needs the domain shire, in which sam is 7001 and of the group hobbits, and r01n01 bound to it.
func checkNISUser(t *testing.T, lab *labtest.Lab) {
	lab.On("r01n01").Eventually(t, "getent passwd sam | cut -d: -f 1,3-", "sam:7001:7001:Sam:/home/sam")
	lab.As("sam").Is(t, "timeout 240 qrsh -now no -l hostname=r01n01 'id -un; id -gn'", "sam\nhobbits")
	lab.As("sam").Sh(t, "qsub -h -b y true; muster why; qdel -u sam", "on hold")
	lab.Fails(t, "muster user add frodo", "NIS domain shire")
}

// startNIS makes the lab's head the server, and a client, of a domain with one user.
const startNIS = `domainname shire; mkdir -p /var/yp/shire /var/yp/binding; cd /var/yp/shire
echo '0.0.0.0 0.0.0.0' >../securenets
for key in sam:name 7001:uid; do
	printf '%s\tsam:TheHashOfSam:7001:7001:Sam:/home/sam:/bin/sh\n' "${key%:*}" | /usr/lib/yp/makedbm - "passwd.by${key#*:}"
done
for key in hobbits:name 7001:gid; do
	printf '%s\thobbits:*:7001:\n' "${key%:*}" | /usr/lib/yp/makedbm - "group.by${key#*:}"
done
install -d -o 7001 -g 7001 /home/sam
echo 'domain shire server 10.5.0.1' >/etc/yp.conf
sed -i -E 's/^(passwd|group):.*/\1: files nis/' /etc/nsswitch.conf
ypserv </dev/null >/dev/null 2>&1; ypbind </dev/null >/dev/null 2>&1`

func needNIS(t *testing.T) {
	if _, err := os.Stat("/usr/sbin/ypserv"); err != nil {
		t.Skipf("needs the packages of tools/debian/users.list: %v", err)
	}
}

func TestNIS(t *testing.T) {
	needNIS(t)
	t.Parallel()
	lab := labtest.New(t, 1, "[nis]\ndomain = 'shire'\nservers = ['10.5.0.1']")
	lab.Sh(t, startNIS)
	lab.Eventually(t, "id sam", "7001(hobbits)")
	checkNISUser(t, lab)

	// NIS has the users and one of the groups. muster makes only the other.
	lab.AddSettings(t, "[projects.hobbits]\nmembers = ['sam']\n[projects.astro]\nmembers = ['sam', 'nemo']")
	lab.Fails(t, "muster apply", "projects.astro: the head knows no user nemo")
	lab.Sh(t, "sed -i \"s/, 'nemo'//\" /etc/muster/cluster.toml; muster apply; muster user push")
	lab.Is(t, "muster apply; grep -e ^hobbits -e ^astro /etc/group", "nothing to change\nastro:x:"+astroGID+":sam")
	lab.On("r01n01").Is(t, "id -G sam", "7001 "+astroGID)
	lab.Fails(t, "muster user lock sam", "NIS domain shire is changed there")
}
