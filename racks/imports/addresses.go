package imports

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"muster/racks"
)

func (r *reader) isOnSiteNetwork(text string) bool {
	address, _ := netip.ParseAddr(text)
	return r.Site.Network.CIDR.Contains(address)
}

// isElsewhere is false of a mistyped address, which is refused later.
func (r *reader) isElsewhere(text string) bool {
	address, _ := netip.ParseAddr(text)
	return address.Is4() && !r.Site.Network.CIDR.Contains(address)
}

// columnFor gives the column for an address on one of the site's other networks, or nothing.
func (r *reader) columnFor(text string) string {
	address, _ := netip.ParseAddr(text)
	if network := r.Site.NetworkOf(address); network == "" {
		return ""
	} else if !r.Site.Networks[network].BMC {
		return racks.AddressColumn(network)
	}
	return "bmc"
}

func (r *reader) addAddresses(row int, addresses ...string) {
	if len(addresses) > 0 {
		r.otherAddresses[row] = append(r.otherAddresses[row], addresses...)
	}
}

// placeAddresses leaves a row for each node, with its address on the site's network as its ip.
// An address on another network goes to that network's column, or is skipped with a note.
func (r *reader) placeAddresses() {
	owners, inSite := map[string]int{}, map[string]*racks.Node{} // inSite has those that a row may update
	for row := range r.table.Rows {
		if name := strings.ToLower(r.cell(row, "name")); name != "" && !r.isElsewhere(r.cell(row, "ip")) {
			owners[name] = row
		}
	}
	for _, node := range r.Site.Nodes {
		if r.Update {
			inSite[node.Name] = node
		}
	}
	placed, gone := map[string]int{}, make([]bool, len(r.table.Rows))
	for row, read := range r.table.Rows {
		owner, name, addresses := row, r.cell(row, "name"), r.otherAddresses[row]
		if ip := r.cell(row, "ip"); r.isElsewhere(ip) {
			r.setCell(row, "ip", "")
			owner, addresses = r.ownerOf(row, ip, owners, inSite), append([]string{ip}, addresses...)
		}
		if gone[row] = owner != row; owner < 0 {
			continue
		}
		for _, address := range addresses {
			switch column := r.columnFor(address); {
			case column == "" && !r.isOnSiteNetwork(address):
				r.note(read.Line, "skipped the address %s of %s: the site has no such network", address, name)
			case column == "" || r.cell(owner, column) != "" && r.cell(owner, column) != address:
				r.note(read.Line, "skipped the address %s of %s: a node uses only one card and address on each network", address, name)
			case column != "bmc" && !r.isInGroupsOf(address, owner, inSite):
				r.note(read.Line, "skipped the address %s of %s: the node is in none of that network's groups; once it is, import with --update", address, name)
			default:
				r.setCell(owner, column, address)
				placed[column]++
				if gone[row] {
					r.note(read.Line, "took %s as the %s of %s, and nothing else of this entry", address, column, r.cell(owner, "name"))
				}
			}
		}
	}
	for _, column := range racks.SortedKeys(placed) {
		r.fates = append(r.fates, fmt.Sprintf("%s: addresses on another of the site's networks go to %s: %d in all", r.table.Source, column, placed[column]))
	}
	kept := r.table.Rows[:0]
	for row, read := range r.table.Rows {
		if !gone[row] {
			kept = append(kept, read)
		}
	}
	r.table.Rows = kept
	r.tellOfMissingAddresses(inSite)
}

// tellOfMissingAddresses matters where a node is meant to keep the address that it has today.
func (r *reader) tellOfMissingAddresses(inSite map[string]*racks.Node) {
	missing := 0
	for row := range r.table.Rows {
		if r.cell(row, "ip") == "" && inSite[strings.ToLower(r.cell(row, "name"))] == nil {
			missing++
		}
	}
	if missing > 0 && slices.Contains(r.table.Columns, "ip") {
		r.fates = append(r.fates, fmt.Sprintf("%s: gives no address for %d of its nodes; the site chooses one for each that is new", r.table.Source, missing))
	}
}

// isInGroupsOf says whether a row's node will be on the network that holds the address.
func (r *reader) isInGroupsOf(text string, row int, inSite map[string]*racks.Node) bool {
	var node racks.Node
	_ = node.Set("groups", r.cell(row, "groups")) // a bad cell is refused later
	if known := inSite[strings.ToLower(r.cell(row, "name"))]; known != nil && node.Groups == nil {
		node.Groups = known.Groups
	}
	address, _ := netip.ParseAddr(text)
	wanted := r.Site.Networks[r.Site.NetworkOf(address)].Groups
	return len(wanted) == 0 || slices.ContainsFunc(node.Groups, func(group string) bool { return slices.Contains(wanted, group) })
}

// ownerOf finds the node of a row whose ip is on another network. It gives that node's row, or -1 after a note or a fault.
func (r *reader) ownerOf(row int, ip string, owners map[string]int, inSite map[string]*racks.Node) int {
	line, names := r.table.Rows[row].Line, []string{strings.ToLower(r.cell(row, "name"))}
	if hyphen := strings.LastIndexAny(names[0], "-_"); hyphen > 0 && r.rowsAreCards { // n1-ib, n1-ipmi
		names = append(names, names[0][:hyphen])
	}
	for _, name := range names {
		if owner, known := owners[name]; known {
			return owner
		}
	}
	switch known := slices.IndexFunc(names, func(name string) bool { return inSite[name] != nil }); {
	case r.columnFor(ip) != "" && known >= 0:
		r.setCell(row, "name", names[known])
		r.setCell(row, "mac", "") // the other card's, which must not replace the one that it boots from
		owners[names[known]] = row
		return row
	case r.rowsAreCards:
		r.note(line, "skipped %s: its address %s is not on the site's network, %s", strings.TrimSpace(r.cell(row, "name")+" "+r.cell(row, "mac")), ip, r.Site.Network.CIDR)
	case r.columnFor(ip) != "":
		r.note(line, "took %s as the %s, so the node gets its ip from the site; check that %s is the MAC that it boots from", ip, r.columnFor(ip), r.cell(row, "mac"))
		return row
	default:
		r.bad(line, "%s is not a host address of the network %s, nor of another of the site's; with --column ip= muster chooses the addresses", ip, r.Site.Network.CIDR)
	}
	return -1
}
