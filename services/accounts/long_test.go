package accounts_test

import (
	"strings"
	"testing"

	"muster/lab"
	"muster/lab/labtest"
)

func TestLongAccounts(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepUsers(t, "ada", "carol", "printer", "quinn", "remy")
	t.Cleanup(func() {
		l.Sh(t, "set +e; qdel -u ada; pw userdel printer; pw userdel carol; pw groupdel chemists; true")
	})
	const fullName = `Adá "$(id)" & Co\ @!`
	ada := addWithKey(t, l, "ada", "--admin --full-name '"+fullName+"'")
	l.Sh(t, "pw useradd printer -u 950; pw useradd carol -u 1500; pw groupadd chemists -g 1600")

	t.Run("a new user has an account with no password, and a dataset that nodes see", func(t *testing.T) {
		const account = "pw usershow ada | cut -d: -f 2,8-"
		l.Is(t, account, "*:"+fullName+":/home/ada:/bin/sh")
		l.On("r01n02").Is(t, account, "*:"+fullName+":/home/ada:/bin/sh")
		l.Is(t, "zfs list -Ho name /home/ada; stat -f %Su:%Sg /home/ada /home/ada/.profile", "zroot/home/ada\nada:ada\nada:ada")
		ada.Is(t, ssh+"r01n01 'id -un >from-node'; cat from-node", "ada")
	})
	t.Run("an empty dataset becomes the home, and one with root's files does not", func(t *testing.T) {
		l.Sh(t, "zfs create -o quota=1g zroot/home/quinn; zfs create zroot/home/remy; touch /home/remy/data")
		l.Fails(t, "muster user add remy", "the owner of the home remy (0)")
		l.Sh(t, "muster user add quinn --uid 7300")
		l.Is(t, "zfs list -Ho quota /home/quinn; stat -f %Su /home/quinn /home/quinn/.profile", "1G\nquinn\nquinn")
		l.On("r01n01").Is(t, "su quinn -c 'cd; echo text >from-node; cat from-node'", "text")
		l.Is(t, "cat /home/quinn/from-node", "text")
	})
	t.Run("apply finishes a user whose dataset was made but not the account", func(t *testing.T) {
		l.Sh(t, "rm /home/remy/data")
		l.AddSettings(t, "[users.remy]\nuid = 7301")
		l.Sh(t, "muster apply", "add the account remy")
		l.Is(t, "stat -f %u /home/remy /home/remy/.profile", "7301\n7301")
	})
	t.Run("the head keeps its changes, and no hash leaves it", func(t *testing.T) {
		l.Sh(t, `echo '$6$salt$TheHashOfAda' | pw usermod ada -s /bin/tcsh -H 0; muster apply; muster user push r01n01
			pw usershow ada; pw usermod ada -s /bin/sh`, "TheHashOfAda", "/bin/tcsh")
		l.Is(t, "grep -rl TheHashOfAda /var/db/muster/nodeconf /var/db/muster.private /usr/local/etc/muster || echo nowhere", "nowhere")
		l.On("r01n01").Is(t, "pw usershow ada | cut -d: -f 2,10", "*:/bin/sh")
	})
	t.Run("refusals change nothing", func(t *testing.T) { checkRefusals(t, l) })
	t.Run("the head's own account is adopted, and never deleted", func(t *testing.T) { checkAdoption(t, l) })
	t.Run("removal keeps files and numbers", func(t *testing.T) {
		checkRemoval(t, l)
		l.On("r01n01").Is(t, "su ada -c 'cat /home/ada/thesis'", "results")
	})
}

// serveNIS has FreeBSD's own Makefile build the maps of a domain with one user, and serves them from the head.
const serveNIS = `cd /var/yp; mkdir shire; domainname shire
echo 'sam:TheHashOfSam:7001:7001::0:0:Sam:/home/sam:/bin/sh' >master.passwd
printf 'hobbits:*:7001:\ngardeners:*:7002:sam\n' >group
make NOPUSH=true GROUP=/var/yp/group TARGETS='passwd master.passwd group netid'
install -d -o 7001 -g 7001 /home/sam
service ypserv onestart`

func TestLongNIS(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	node := l.On("r01n01")
	guide := labtest.ReadGuide(t, "../../docs/users.md")
	guide.Substitute(t, "fellowship", "shire", "the tests' domain")
	guide.Substitute(t, "10.5.0.2", lab.HeadAddress, "the head is the server")
	blocks := guide.Blocks(t, "NIS")

	// The server goes last: a client without one waits for ever.
	saved := l.Sh(t, "saved=$(mktemp -d); cp -Rp /etc/rc.conf /etc/master.passwd /etc/group /var/yp $saved; echo $saved")
	t.Cleanup(func() {
		node.Sh(t, "service ypbind onestop || true; domainname ''; rm -f /var/yp/binding/*")
		l.Sh(t, "qdel -u sam || true; cd "+saved+`; cp -p rc.conf group master.passwd /etc; pwd_mkdb -p /etc/master.passwd
			service ypbind onestop || true; service ypserv onestop || true; domainname ''
			rm -rf /var/yp /home/sam; mv yp /var; rm -r "$PWD"; muster user push`)
	})
	l.KeepSite(t)
	l.Sh(t, serveNIS)
	l.Sh(t, strings.Join(blocks[1:], ""))
	l.Eventually(t, "id sam", "7001(hobbits)")
	l.AddSettings(t, blocks[0]+"[access]\nadmins = ['sam']")
	l.Sh(t, "muster apply")
	l.PowerCycle(t, 1)

	checkNISUser(t, l)
	node.Sh(t, "ypwhich; id sam; id demo", "head", "7002(gardeners)")
	l.As("sam").Is(t, `mkdir -m 700 .ssh; ssh-keygen -qt ed25519 -N '' -f .ssh/id_ed25519; cp .ssh/id_ed25519.pub .ssh/authorized_keys
		`+ssh+"r01n01 id -un", "sam")
}

func TestLongAccountsOverTheYears(t *testing.T) {
	l := labtest.FreeBSDHead(t)
	l.KeepUsers(t, "ada", "boss")
	t.Cleanup(func() { l.Sh(t, "pw groupdel chemists") })
	l.Sh(t, "pw groupadd chemists -g 1600")
	addWithKey(t, l, "ada", "")
	boss := addWithKey(t, l, "boss", "--admin")

	t.Run("shells, locks and expiry on the head", func(t *testing.T) { checkHeadLogins(t, l) })
	t.Run("a project is a group", func(t *testing.T) { checkProjects(t, l) })
	t.Run("shells, locks and expiry on nodes", func(t *testing.T) { checkNodeLogins(t, l) })
	t.Run("keys are replaced and revoked", func(t *testing.T) { checkKeys(t, l) })
	t.Run("cron locks an account on the head and on a node", func(t *testing.T) {
		const everyMinute = `sed -i '' -E 's,^(0|[*]/15) ,* ,' `
		node, head := l.On("r01n02"), l.HeadPlatform()
		l.Sh(t, "muster user set boss --expires 2099-01-01")
		boss.Is(t, ssh+"r01n02 id -un", "boss")
		node.Sh(t, "sed -i '' 's/:[0-9]*$/:1000/' /etc/muster/locks; "+everyMinute+"/etc/cron.d/muster-accounts")
		l.Sh(t, `sed -i '' 's/"lock_at":[0-9]*/"lock_at":1000/' `+head.StateDir+"/logins.json; "+everyMinute+head.ExpiryFile)
		l.Eventually(t, "pw usershow boss", "*LOCKED*")
		node.Eventually(t, "pw usershow boss", "*LOCKED*")
		asLocked(l, "boss").Fails(t, ssh+"r01n02 true", "Permission denied")
	})
	t.Run("a login node lets every user in", func(t *testing.T) { checkLoginNode(t, l) })
}
