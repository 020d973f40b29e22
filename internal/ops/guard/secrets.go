package guard

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"muster/internal/service"
	"muster/internal/state/secrets"
	"muster/racks"
	"muster/racks/nodeset"
	"muster/services/accounts"
)

// CheckSecrets is the part of the rule that concerns a command which only makes the missing secrets.
func CheckSecrets(site *racks.Site) error {
	names, err := lostSecrets(site, false)
	if err != nil || len(names) == 0 {
		return err
	}
	return harm{[]string{describeSecrets(names)}, []string{restoreAdvice(site)}}.refusal("`muster apply --force`")
}

// replacedSecrets is lostSecrets for the head, whose ssh_config shows even the loss of the whole state directory.
func replacedSecrets(site *racks.Site) ([]string, error) {
	return lostSecrets(site, service.CheckIsHead(site) == nil && accounts.HeadHasAdminKey())
}

// lostSecrets lists the secrets in use that the store lacks, or has with another value.
func lostSecrets(site *racks.Site, hadAdminKey bool) (names []string, err error) {
	// The store is read last: an apply that runs meanwhile saves a new secret before it uses it.
	inUse, recorded, err := secrets.ReadInUse(site)
	matches := func(name, value string) bool { return secrets.Fingerprint(value) == inUse[name] }
	if err == nil && !recorded {
		inUse, err = handedOut(site)
		matches = func(name, value string) bool {
			public, _, _ := strings.Cut(value, " ")
			return name == consoleSecret || (public != "" && strings.Contains(inUse[name], public))
		}
	}
	if err != nil {
		return nil, err
	}
	store, err := secrets.Open(site)
	if err != nil {
		return nil, err
	}
	for name := range inUse {
		old, rotated := store.Old(name) // a rotation saves the store before the record
		if value, kept := store.Lookup(name); !kept || !matches(name, value) && (!rotated || !matches(name, old)) {
			names = append(names, name)
		}
	}
	if _, kept := store.Lookup(secrets.AdminName); hadAdminKey && !kept && inUse[secrets.AdminName] == "" {
		names = append(names, secrets.AdminName)
	}
	if len(names) == 0 {
		return nil, nil
	}
	inSite := map[string]bool{}
	for _, node := range site.Nodes {
		inSite[node.Name] = true
	}
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		node, isHostKey := strings.CutPrefix(name, secrets.HostPrefix)
		return isHostKey && !inSite[node]
	}), nil
}

// consoleSecret only seeds a certificate, so no file holds it.
const consoleSecret = "password/console"

// handedOut stands in for the record, which muster 0.1 did not keep. For each secret that it had, this gives
// the generated text that holds the password or the key's public half.
func handedOut(site *racks.Site) (map[string]string, error) {
	var faults []error
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		return string(data)
	}
	texts := map[string]string{
		secrets.AdminName: read(site.State.NodeConf("common", "ssh", "authorized_keys", "root")),
		consoleSecret:     read(site.State.Console("credentials.pem")),
	}
	for line := range strings.Lines(read(site.State.KnownHosts())) {
		node, _, _ := strings.Cut(line, ",")
		texts[secrets.HostPrefix+node] = line
	}
	// The director's configuration is this site's if it names this site's state directory.
	if site.Backup.Wanted() && texts[secrets.AdminName] != "" {
		if director := read(site.Platform.BaculaDirector.Config); strings.HasPrefix(director, service.Banner) && strings.Contains(director, site.State.Dir+"/") {
			for _, program := range []string{"console", "client", "storage"} {
				texts["password/bacula-"+program] = director
			}
		}
	}
	maps.DeleteFunc(texts, func(_, text string) bool { return text == "" })
	return texts, errors.Join(faults...)
}

func describeSecrets(names []string) string {
	var nodes, others []string
	for _, name := range names {
		if node, isHostKey := strings.CutPrefix(name, secrets.HostPrefix); isHostKey {
			nodes = append(nodes, node)
		} else if name == secrets.AdminName {
			others = append(others, "the head's ssh key")
		} else {
			others = append(others, name)
		}
	}
	if len(nodes) > 0 {
		others = append(others, "the host keys of "+nodeset.Fold(nodes))
	}
	return "replace secrets in use (" + strings.Join(others, ", ") + "); a new key cuts running nodes off from the head until they reboot"
}

func restoreAdvice(site *racks.Site) string {
	advice := fmt.Sprintf("%s has lost them or holds others. Restore it from your own copy, or with `muster backup restore %s --to /`.",
		site.State.SecretStore(), shellescape.Quote(site.State.Secrets()))
	if rotations, _ := secrets.ReadRotations(site); !rotations.Changed.IsZero() {
		advice += " The copy must be from after the rotation of " + rotations.Changed.Local().Format(time.DateTime) + "."
	}
	return advice
}
