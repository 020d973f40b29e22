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

// SetBMCPassword keeps the password of the nodes' BMCs, or with no nodes, of all that have none of their own.
func SetBMCPassword(site *racks.Site, nodes []*racks.Node, password string) error {
	if !isPassword(password) {
		return fmt.Errorf("a BMC's password is 1 to %d ASCII characters, with no space", maxPassword)
	}
	names, err := fileNames(site, nodes)
	if err != nil {
		return err
	}
	if len(nodes) == 0 {
		nodes, names = site.Nodes, []string{commonPassword}
	}
	if len(password) > maxIPMIPassword && slices.ContainsFunc(nodes, func(node *racks.Node) bool { return node.Power.HasIPMI() }) {
		return fmt.Errorf("IPMI takes a password of at most %d characters", maxIPMIPassword)
	}
	dir := site.State.BMCPasswords()
	if err := errors.Join(os.MkdirAll(site.State.Private, 0o755), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	unlock, err := state.LockDir(dir)
	if err != nil {
		return err
	}
	defer unlock()
	for _, name := range names {
		if err := state.ReplaceFile(site.State.BMCPasswords(name), []byte(password), 0o600); err != nil {
			return err
		}
	}
	return nil
}
