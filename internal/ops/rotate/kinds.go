package rotate

import (
	"context"
	"slices"
	"time"

	"muster/internal/state/secrets"
	"muster/racks"
)

// kind is a set of secrets that change together.
type kind struct {
	name   string
	what   string
	prefix string // of their names in the store
	rotate func(*rotation, context.Context) error
}

// kinds are in the order of a rotation. Every secret in the store is of one of them.
var kinds = []kind{
	{"ssh", "the head's ssh key", secrets.AdminName, (*rotation).adminKey},
	{"host", "the nodes' host keys", secrets.HostPrefix, (*rotation).hostKeys},
	{"munge", "the MUNGE key", secrets.MungeName, (*rotation).mungeKey},
	{"backup", "Bacula's passwords", secrets.PasswordPrefix + "bacula-", (*rotation).backupPasswords},
	{"console", "conserver's certificate", secrets.PasswordPrefix + "console", (*rotation).consoleCertificate},
}

// Kinds names the kinds of secret that muster makes.
func Kinds() (names []string) {
	for _, kind := range kinds {
		names = append(names, kind.name)
	}
	return names
}

// Status is the state of one kind of secret.
type Status struct {
	Kind       string     `json:"kind"`
	What       string     `json:"what"`
	Rotated    *time.Time `json:"rotated"` // nil if it never was
	Unfinished bool       `json:"unfinished"`
}

// List gives the kinds that the site has.
func List(site *racks.Site) ([]Status, error) {
	keys, err := secrets.Open(site)
	if err != nil {
		return nil, err
	}
	record, err := secrets.ReadRotations(site)
	statuses := []Status{}
	for _, kind := range kindsIn(keys) {
		status := Status{Kind: kind.name, What: kind.what, Unfinished: kind.isUnfinished(keys, record)}
		if finished, ever := record.Finished[kind.name]; ever {
			status.Rotated = &finished
		}
		statuses = append(statuses, status)
	}
	return statuses, err
}

func kindsIn(keys *secrets.Store) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool { return len(keys.Names(k.prefix)) == 0 })
}

// isUnfinished asks the store too, since the record may have been deleted.
func (k kind) isUnfinished(keys *secrets.Store, record secrets.Rotations) bool {
	_, asked := record.Unfinished[k.name]
	return asked || len(keys.Replaced(k.prefix)) > 0
}
