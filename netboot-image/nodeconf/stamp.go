package nodeconf

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"

	"muster/racks"
)

// A stamp is a list KEY=DIGEST,... that sums up a node's settings. The head keeps the one that each node should have.
// A node's sshd gives its own behind stampMark, with the boot's keys as they were at its boot; a key's last value counts.
// All of that must fit into ssh's version line of 255 bytes.
const (
	stampMark = "muster:"
	// The node adds this key for what its last push left undone: busy, failed, hook or mount, between plus signs.
	leftKey = "left"
)

// networkVariables are the starts of rc.conf's variables that only a boot puts into effect.
var networkVariables = strings.Fields("muster_networks_ ifconfig_ vlans_ cloned_interfaces create_args_ static_routes route_ defaultrouter")

// pushKeys are the parts that a push renews.
var pushKeys = []string{"set", "ovl"}

// bootKeys are the others, each with the word for it.
var bootKeys = [][2]string{
	{"name", "name"}, {"role", "role"}, {"img", "image"}, {"disk", "disks"}, {"load", "loader"}, {"net", "network"}, {"card", "network"}, {"file", "overlay"},
}

// Lag is how far a running node is behind what apply last rendered.
type Lag struct {
	Known bool
	Push  bool
	Boot  []string // what only a boot changes, a word for each
}

// Stamp is what a node should have.
type Stamp struct {
	Text string
	// Former is the node's address before the present one, if it has had another. It stays there until it boots.
	Former  netip.Addr
	address string
}

func valueIn(stamp, key string) string {
	at := strings.LastIndex(","+stamp, ","+key+"=")
	if at < 0 {
		return ""
	}
	value, _, _ := strings.Cut(stamp[at+len(key)+1:], ",")
	return value
}

// Compare takes the version line of the node's sshd.
func (s Stamp) Compare(versionLine string) (lag Lag) {
	_, has, found := strings.Cut(strings.TrimSpace(versionLine), stampMark)
	if lag.Known = found && s.Text != ""; !lag.Known {
		return lag
	}
	lag.Push = slices.ContainsFunc(pushKeys, func(key string) bool { return valueIn(has, key) != valueIn(s.Text, key) })
	for _, key := range bootKeys {
		if booted := valueIn(has, key[0]); booted != "" && booted != valueIn(s.Text, key[0]) {
			lag.Boot = append(lag.Boot, key[1])
		}
	}
	for left := range strings.FieldsFuncSeq(valueIn(has, leftKey), func(r rune) bool { return r == '+' }) {
		if left == "mount" {
			lag.Boot = append(lag.Boot, "mounts")
		} else {
			lag.Push = true
		}
	}
	lag.Boot = slices.Compact(lag.Boot)
	return lag
}

// ReadStamps gives the stamps of the last apply, by node. It needs no privilege.
func ReadStamps(site *racks.Site) (map[string]Stamp, error) {
	tables, err := os.ReadDir(site.State.NodeConf("stamps"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	stamps := make(map[string]Stamp, len(site.Nodes))
	for _, table := range tables {
		if strings.HasPrefix(table.Name(), ".") { // a file that is being written
			continue
		}
		data, err := os.ReadFile(site.State.NodeConf("stamps", table.Name()))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.Lines(string(data)) {
			if fields := strings.Fields(line); len(fields) == 5 {
				stamp := Stamp{Text: fields[3] + "," + fields[4], address: fields[0]}
				if fields[2] != "-" {
					stamp.Former, _ = netip.ParseAddr(fields[2]) // a damaged one is none
				}
				stamps[fields[1]] = stamp
			}
		}
	}
	return stamps, nil
}

func short(digits int, parts ...[]byte) string {
	return hex.EncodeToString(digestOf(parts...)[:digits/2])
}

// appendStamp adds a node's line to its subnet's table. Without overlays, which had a fault, their parts stay as they were.
// Anyone may read the table, so the node's private key goes into each digest of files, which may hold secrets that could be guessed.
func appendStamp(table []byte, node *racks.Node, address string, shared *profile, own, key []byte, overlays *overlayDigests, old Stamp) []byte {
	former := "-"
	if old.address != "" && old.address != address {
		former = old.address
	} else if old.Former.IsValid() {
		former = old.Former.String()
	}
	digests := *cmp.Or(overlays, &overlayDigests{})
	ofOverlays := func(name string, digits int, digest []byte) string {
		if overlays == nil && valueIn(old.Text, name) != "" {
			return valueIn(old.Text, name)
		} else if digest == nil {
			return "0"
		}
		return short(digits, key, digest)
	}
	network, rest := shared.network, []byte(nil)
	for line := range strings.Lines(string(own)) {
		if setting := line[len(address)+1:]; isNetworkSetting(setting) {
			network = append(slices.Clip(network), setting...)
		} else {
			rest = append(rest, setting...)
		}
	}
	for _, part := range [...]string{
		address, " ", node.Name, " ", former,
		" set=", short(8, key, shared.digest, rest), ",ovl=", ofOverlays("ovl", 8, digests.all),
		" name=", short(6, []byte(node.Name)), shared.bootStamp(node), ",net=", short(6, network),
		",card=", ofOverlays("card", 6, digests.cards), ",file=", ofOverlays("file", 6, digests.bootFiles), "\n",
	} {
		table = append(table, part...)
	}
	return table
}

// bootStamp gives the parts that most of a profile's nodes share.
func (p *profile) bootStamp(node *racks.Node) string {
	root := rootOf{node.Image, node.RootServer}
	if p.bootStamps[root] == "" {
		image := sha256.Sum256([]byte(node.Image + "\n")) // as the node digests its /etc/muster-image
		p.bootStamps[root] = fmt.Sprintf(",role=%s,img=%x,disk=%s,load=%s", node.Profile.Role, image[:3], p.disks, short(6, p.loader, node.RootServer.AsSlice()))
	}
	return p.bootStamps[root]
}

type rootOf struct {
	image  string
	server netip.Addr
}

func isNetworkSetting(line string) bool {
	return slices.ContainsFunc(networkVariables, func(start string) bool { return strings.HasPrefix(line, start) })
}
