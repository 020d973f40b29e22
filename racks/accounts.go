package racks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/ssh"
)

// The numbers that a user may have. Systems keep those below, and Grid Engine marks jobs with those above.
const (
	MinUID = 1000
	MaxUID = 60000
)

// Accounts is who may use the cluster, and what they find there.
type Accounts struct {
	Users    map[string]User    `toml:"users"`
	Projects map[string]Project `toml:"projects"`
	Access   Access             `toml:"access"`
	NIS      NIS                `toml:"nis"`
	Software Software           `toml:"software"`
}

// Access is the [access] table: who may log in where.
type Access struct {
	Admins   List     `toml:"admins"`
	RootKeys []string `toml:"root_keys"`
	UserSSH  bool     `toml:"user_ssh"`
	// HeadShell is false if only admins have a shell on the head.
	HeadShell bool `toml:"head_shell"`
}

// NIS is the [nis] table.
type NIS struct {
	Domain  string   `toml:"domain"`
	Servers []string `toml:"servers"`
}

// Software is the [software] table.
type Software struct {
	Tree string `toml:"tree"`
}

// DefaultTree is under /home, so that it needs no export of its own.
const DefaultTree = "/home/apps"

// List is a list of names that SetSetting can write.
type List []string

var (
	defaultAccounts = Accounts{Access: Access{HeadShell: true}, Software: Software{Tree: DefaultTree}}
	userName        = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,31}$`)
	// systemNames are the accounts and groups of FreeBSD and of the cluster's daemons, and words that Grid Engine keeps.
	systemNames = strings.Fields(`root toor daemon operator bin tty kmem games news man sshd smmsp mailnull bind unbound proxy uucp pop
		auditdistd www ntpd hast tests nobody wheel sys mail ftp staff guest video realtime idletime authpf dialer network audit u2f nogroup
		sgeadmin ganglia nagios bacula default template none all`)
)

func (a Accounts) check() error {
	owners := map[int]string{}
	for _, name := range SortedKeys(a.Users) {
		uid := a.Users[name].UID
		if err := a.Users[name].Check(name); err != nil {
			return err
		}
		if owners[uid] != "" {
			return fmt.Errorf("users.%s.uid %d is %s's already", name, uid, owners[uid])
		}
		owners[uid] = name
	}
	for _, name := range a.Access.Admins {
		if err := a.checkKnownUser(name); err != nil {
			return fmt.Errorf("access.admins: %w", err)
		}
	}
	for i, key := range a.Access.RootKeys {
		if err := CheckPublicKey(key); err != nil {
			return fmt.Errorf("access.root_keys, key %d: %w", i+1, err)
		}
	}
	return cmp.Or(a.NIS.check(), CheckPath("software.tree", a.Software.Tree))
}

// checkKnownUser accepts a user of the site, or a name that NIS may have.
func (a Accounts) checkKnownUser(name string) error {
	if _, listed := a.Users[name]; listed {
		return nil
	}
	if err := CheckUserName(name); err != nil || a.NIS.Domain != "" {
		return err
	}
	return fmt.Errorf("%s is not a user", name)
}

// CheckPublicKey accepts one line of an authorized_keys file. The error never repeats it, since it may be a secret.
func CheckPublicKey(line string) error {
	if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line)); err != nil || strings.ContainsAny(line, "\r\n") {
		return errors.New("not an ssh public key, such as the line in id_ed25519.pub")
	}
	return nil
}

// maxNISServers is the most that FreeBSD's ypbind -S takes.
const maxNISServers = 10

func (n NIS) check() error {
	if n.Domain == "" && len(n.Servers) == 0 {
		return nil
	}
	if n.Domain == "" || len(n.Servers) == 0 || len(n.Servers) > maxNISServers {
		return fmt.Errorf("[nis] needs a domain, and from 1 to %d servers", maxNISServers)
	}
	for _, server := range n.Servers {
		if err := CheckLabel("an NIS server", server); err != nil {
			return err
		}
	}
	return CheckLabel("an NIS domain", n.Domain)
}
