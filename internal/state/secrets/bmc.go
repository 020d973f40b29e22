package secrets

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"muster/internal/state"
	"muster/racks"
)

const (
	maxPassword     = 64
	maxIPMIPassword = 20
	// commonPassword is a word that no node can be named.
	commonPassword = "default"
)

// ErrNoBMCPassword says that muster has not been told a BMC's password.
var ErrNoBMCPassword = errors.New("the BMC's password is not known: run `muster power password`")

// BMCPassword gives the password of the node's BMC and the file that holds it: the node's own, or else the common one.
func BMCPassword(site *racks.Site, node *racks.Node) (file, password string, err error) {
	for _, name := range []string{node.MAC.String(), node.Name, commonPassword} {
		file = site.State.BMCPasswords(name)
		data, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err == nil && !isPassword(strings.TrimRight(string(data), "\r\n")) {
			return "", "", state.Damaged(file, errors.New("it holds no password"), "give the password again with `muster power password`")
		}
		return file, string(data), err
	}
	return "", "", ErrNoBMCPassword
}

func isPassword(text string) bool {
	return text != "" && len(text) <= maxPassword && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

// CheckBMCPassword refuses a password that the nodes' BMCs cannot have. The error does not quote it.
func CheckBMCPassword(password string, nodes ...*racks.Node) error {
	if !isPassword(password) {
		return fmt.Errorf("a BMC's password is 1 to %d ASCII characters, with no space", maxPassword)
	}
	if len(password) > maxIPMIPassword && slices.ContainsFunc(nodes, func(node *racks.Node) bool { return node.Power.HasIPMI() }) {
		return fmt.Errorf("IPMI takes a password of at most %d characters", maxIPMIPassword)
	}
	return nil
}

// SetBMCPassword keeps the password of the nodes' BMCs, or with no nodes, of all that have none of their own.
func SetBMCPassword(site *racks.Site, nodes []*racks.Node, password string) error {
	names, err := fileNames(site, nodes)
	if err != nil {
		return err
	}
	if len(nodes) == 0 {
		nodes, names = site.Nodes, []string{commonPassword}
	}
	if err := CheckBMCPassword(password, nodes...); err != nil {
		return err
	}
	files := make(map[string]string, len(names))
	for _, name := range names {
		files[name] = password
	}
	return writeBMCPasswords(site, files)
}

// writeBMCPasswords takes the passwords by the names of their files.
func writeBMCPasswords(site *racks.Site, files map[string]string) error {
	dir := site.State.BMCPasswords()
	if err := errors.Join(os.MkdirAll(site.State.Private, 0o755), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	for name, password := range files {
		if err := state.ReplaceFile(site.State.BMCPasswords(name), []byte(password), 0o600); err != nil {
			return err
		}
	}
	return nil
}
