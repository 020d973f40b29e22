package secrets

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"os"
	"strings"

	"muster/internal/state"
	"muster/racks"
)

// A BMC's next password is on disk before the BMC hears of it, and becomes the node's own only once the BMC has
// accepted a login with it. So whenever a rotation is killed, muster holds the password that the BMC has.

// NextBMCPassword gives the file of the password that the node's BMC is being given, and says whether there is one.
func NextBMCPassword(site *racks.Site, node *racks.Node) (file string, found bool) {
	file = site.State.BMCPasswords("next." + node.MAC.String())
	_, err := os.Stat(file)
	return file, err == nil
}

// MakeNextBMCPassword keeps the node's next password if it has one, since the BMC may have taken that.
func MakeNextBMCPassword(site *racks.Site, node *racks.Node) (password string, err error) {
	file, found := NextBMCPassword(site, node)
	if found {
		data, err := os.ReadFile(file)
		if err == nil && !isPassword(string(data)) {
			err = state.Damaged(file, errors.New("it holds no password"), "the next rotation makes another")
		}
		return string(data), err
	}
	password = newBMCPassword()
	return password, state.ReplaceFile(file, []byte(password), 0o600)
}

// newBMCPassword has the 16 characters that every BMC can store. BMCs differ in the punctuation that they
// accept, and many demand both cases and a digit.
func newBMCPassword() string {
	for {
		var random [12]byte
		_, _ = rand.Read(random[:]) // it never fails
		password := base64.StdEncoding.EncodeToString(random[:])
		if !strings.ContainsAny(password, "+/") && strings.ContainsAny(password, "0123456789") &&
			password != strings.ToLower(password) && password != strings.ToUpper(password) {
			return password
		}
	}
}

// UseNextBMCPasswords makes each node's next password its own.
func UseNextBMCPasswords(site *racks.Site, nodes []*racks.Node) error {
	names, err := fileNames(site, nodes)
	if err != nil {
		return err
	}
	_, err = movePasswords(site, func(_ map[string]bool, move func(from, to string)) {
		for i, node := range nodes {
			move("next."+node.MAC.String(), names[i])
		}
	})
	return err
}
