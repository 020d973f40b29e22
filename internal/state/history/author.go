package history

import (
	"cmp"
	"os"
	"os/user"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"
)

const maxCommand = 1000

// newEntry says who runs this process, and how.
func newEntry(kind string) Entry {
	words := []string{"muster"}
	for _, word := range os.Args[1:] {
		words = append(words, maskArgument(word))
	}
	account := nameOf(os.Geteuid())
	person := cmp.Or(loginName(), account)
	if os.Geteuid() == 0 { // any other user could have set these
		person = cmp.Or(unlessRoot(os.Getenv("SUDO_USER")), unlessRoot(os.Getenv("DOAS_USER")), person)
	} else if person == "root" {
		person = account
	}
	return Entry{
		Time: time.Now().Truncate(time.Second), User: abridge(person, maxSummary), Account: account, Kind: kind,
		Command: abridge(shellescape.QuoteCommand(words), maxCommand),
	}
}

// Person is who runs this process, behind sudo too.
func Person() string { return newEntry("").User }

// unlessRoot looks past a sudo that was run from a root shell.
func unlessRoot(name string) string {
	if name == "root" {
		return ""
	}
	return name
}

// nameOf gives the number of an account that is not in /etc/passwd.
func nameOf(uid int) string {
	if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
		return account.Username
	}
	return "uid " + strconv.Itoa(uid)
}
