package racks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/pelletier/go-toml/v2"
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

// User is a [users.NAME] table. The user has a group of the same name and number.
type User struct {
	UID      int            `toml:"uid"`
	FullName string         `toml:"full_name"`
	Project  string         `toml:"project"` // see DefaultProjects
	Locked   bool           `toml:"locked"`
	Expires  toml.LocalDate `toml:"expires"` // the first day on which the account is locked
}

// LockedUsers lists, in order, those who may neither log in nor submit at that time.
func (a Accounts) LockedUsers(now time.Time) []string {
	return slices.DeleteFunc(SortedKeys(a.Users), func(name string) bool {
		user := a.Users[name]
		return !user.Locked && (user.Expires == toml.LocalDate{} || now.Before(user.Expires.AsTime(now.Location())))
	})
}

// Access is the [access] table: who may ssh to a node.
type Access struct {
	Admins   List     `toml:"admins"`
	RootKeys []string `toml:"root_keys"`
	UserSSH  bool     `toml:"user_ssh"`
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

// GoString spells the list as TOML does.
func (l List) GoString() string {
	quoted := make([]string, len(l))
	for i, name := range l {
		quoted[i] = strconv.Quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var (
	defaultAccounts = Accounts{Software: Software{Tree: DefaultTree}}
	userName        = regexp.MustCompile(`^[a-z][a-z0-9_.-]{0,31}$`)
	// systemNames are the accounts and groups of FreeBSD and of the cluster's daemons, and words that Grid Engine keeps.
	systemNames = strings.Fields(`root toor daemon operator bin tty kmem games news man sshd smmsp mailnull bind unbound proxy uucp pop
		auditdistd www ntpd hast tests nobody wheel sys mail ftp staff guest video realtime idletime authpf dialer network audit u2f nogroup
		sgeadmin ganglia nagios bacula default template none all`)
)

// CheckUserName accepts a name that both systems and the scheduler take for a person's.
func CheckUserName(name string) error {
	if !userName.MatchString(name) {
		return fmt.Errorf("%q cannot name a user: use up to 32 lower-case letters, digits and _.-, starting with a letter", name)
	}
	if slices.Contains(systemNames, name) {
		return fmt.Errorf("%q cannot name a user: the system or the scheduler uses that name", name)
	}
	return nil
}

// CheckUser accepts a user whose name and number no other user of the site has.
func (a Accounts) CheckUser(name string, user User) error {
	if _, exists := a.Users[name]; exists {
		return fmt.Errorf("%s is a user already", name)
	}
	for other, listed := range a.Users {
		if listed.UID == user.UID {
			return fmt.Errorf("uid %d is %s's already", user.UID, other)
		}
	}
	return user.check(name)
}

func (u User) check(name string) error {
	if u.UID < MinUID || u.UID > MaxUID {
		return fmt.Errorf("users.%s.uid %d is not from %d to %d", name, u.UID, MinUID, MaxUID)
	}
	// The password file has no quoting.
	unfit := func(r rune) bool {
		return !unicode.IsPrint(r) || r == unicode.ReplacementChar || r == ':'
	}
	if len(u.FullName) > 200 || strings.ContainsFunc(u.FullName, unfit) {
		return fmt.Errorf("users.%s.full_name must be one line of up to 200 bytes, without a colon", name)
	}
	return CheckUserName(name)
}

func (a Accounts) check() error {
	owners := map[int]string{}
	for _, name := range SortedKeys(a.Users) {
		uid := a.Users[name].UID
		if err := a.Users[name].check(name); err != nil {
			return err
		}
		if owners[uid] != "" {
			return fmt.Errorf("users.%s.uid %d is %s's already", name, uid, owners[uid])
		}
		owners[uid] = name
	}
	for _, name := range a.Access.Admins {
		if err := CheckUserName(name); err != nil {
			return fmt.Errorf("access.admins: %w", err)
		}
		if _, listed := a.Users[name]; !listed && a.NIS.Domain == "" {
			return fmt.Errorf("access.admins: %s is not a user", name)
		}
	}
	for i, key := range a.Access.RootKeys {
		if err := CheckPublicKey(key); err != nil {
			return fmt.Errorf("access.root_keys, key %d: %w", i+1, err)
		}
	}
	return cmp.Or(a.NIS.check(), CheckPath("software.tree", a.Software.Tree))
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
