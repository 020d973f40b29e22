package upgrade

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"muster/internal/ops/drain"
	"muster/internal/state/holds"
	"muster/internal/state/machines"
	"muster/racks"
	"muster/racks/nodeset"
)

// An upgrade ends by setting the image of all its nodes, which would undo anyone else's choice. So commands
// refuse to choose for those nodes, and a node whose image was changed anyway leaves the upgrade.

// Override runs edit, which sets the image of the nodes of set. If an unfinished upgrade has some
// of them it is refused, unless forced: then those nodes leave the upgrade.
func Override(ctx context.Context, dir, set string, force bool, say func(string, ...any), edit func() error) error {
	site, err := racks.Load(dir)
	if err != nil { // the edit may be what corrects the site, and else it reports the fault
		return edit()
	}
	nodes, err := site.Select(set)
	if err != nil {
		return err
	}
	p, shared, err := sharedWith(site, nodes)
	if err != nil {
		return err
	} else if len(shared) == 0 {
		return edit()
	}
	conflict := fmt.Sprintf("the unfinished upgrade to %s sets the image of %s", p.Image, nodeset.Fold(Names(shared)))
	if p.Running {
		return fmt.Errorf("%s, and is running: wait for it, or stop it with Ctrl-C; `muster upgrade --status` shows it", conflict)
	} else if !force {
		return fmt.Errorf("%s: %s; --force takes the nodes out of it", conflict, p.waysOut())
	}
	unlock, err := lockRun(ctx, site)
	if err != nil {
		return err
	}
	defer unlock()
	if p, shared, err = sharedWith(site, nodes); err != nil {
		return err
	}
	// The edit comes first, so that a bad one changes nothing. After a kill, the upgrade takes it for one made by hand.
	if err := edit(); err != nil || len(shared) == 0 {
		return err
	}
	if site, err = racks.Load(dir); err == nil {
		err = p.leaveOut(ctx, site, shared, say)
	}
	if err != nil {
		return fmt.Errorf("the site is saved, but the upgrade still holds the nodes; correct this, and run the command again: %w", err)
	}
	if len(p.Nodes) == 0 {
		say("no node is left in the upgrade, so it is forgotten")
		return os.Remove(site.State.UpgradeProgress().Path)
	}
	return p.write(site)
}

func sharedWith(site *racks.Site, nodes []*racks.Node) (*Progress, []*Node, error) {
	p, err := Read(site)
	if err != nil || p == nil || p.Ended() {
		return nil, nil, err
	}
	wanted := machines.TableOf(nodes)
	return p, p.where(func(node *Node) bool { return wanted[node.Name].Name != "" }), nil
}

// edited gives those of the nodes that are set to boot an image which the upgrade did not choose.
func (p *Progress) edited(site *racks.Site, nodes []*Node) []*Node {
	byName := index(site)
	return slices.DeleteFunc(slices.Clone(nodes), func(node *Node) bool {
		inSite := byName[node.Name]
		return inSite == nil || p.expects(node, inSite.Image, inSite.Get("image"))
	})
}

// expects allows for a kill between saving a step and taking it, and for an edit that agrees with the upgrade.
func (p *Progress) expects(node *Node, image, cell string) bool {
	forward := p.Phase != RollingBack && node.Failure == ""
	switch {
	case image == p.Image && (forward || p.Adopting), image == node.From && !forward:
		return true
	case node.Touched && (node.State == Restored || node.State == Lost):
		return false
	case node.Touched && node.State == Upgraded:
		return image == p.Image
	case node.Touched && image == p.Image:
		return true
	case !node.Touched && cell != node.ImageCell: // even to pin the image that it has
		return false
	case node.SetTo == nil: // the upgrade was begun by a muster that did not note it
		return image == node.From || cell == node.ImageCell
	}
	return image == *node.SetTo || node.Touched && image == node.From
}

// checkUnedited stops a running upgrade before it overwrites an edit.
func (p *Progress) checkUnedited(site *racks.Site, nodes []*Node) error {
	byName := index(site)
	for _, node := range nodes {
		if now := byName[node.Name]; now == nil || machines.Of(now) != node.machine {
			return fmt.Errorf("%s has left the site, or has another name or MAC", node.Name)
		}
	}
	if edited := p.edited(site, nodes); len(edited) > 0 {
		return errors.New("someone else has set the image of " + nodeset.Fold(Names(edited)) + ", so the upgrade must go on without that")
	}
	return nil
}

// leaveOut takes nodes out of the upgrade, and lifts its hold on all but those that may be on an untried image.
func (p *Progress) leaveOut(ctx context.Context, site *racks.Site, leaving []*Node, say func(string, ...any)) error {
	tracker, err := machines.Read(site)
	if err != nil || len(leaving) == 0 {
		return err
	}
	byNode, err := holds.Read(site)
	if err != nil {
		return err
	}
	var sound, unproven []*racks.Node
	for _, part := range leaving {
		if node := tracker.Find(part.machine); node == nil || !byNode[node.Name].Has(holder) {
			continue
		} else if part.Touched && part.State != Upgraded && part.State != Restored {
			unproven = append(unproven, node)
		} else {
			sound = append(sound, node)
		}
	}
	if len(unproven) > 0 {
		// The admin's own hold lets a plain `muster resume` free them. One that is there already keeps its reason.
		unheld := slices.DeleteFunc(slices.Clone(unproven), func(node *racks.Node) bool { return byNode[node.Name].Has(holds.Admin) })
		err = errors.Join(canaryQueue(site).Remove(ctx), drain.Drain(ctx, site, unheld, holds.Admin, "left the upgrade to "+p.Image+" halfway"))
	}
	if held := slices.Concat(sound, unproven); err == nil && len(held) > 0 {
		err = drain.Resume(ctx, site, held, holder)
	}
	if err != nil {
		return err
	}
	say("%s: left out of the upgrade to %s, since the image was set by hand", nodeset.Fold(Names(leaving)), p.Image)
	if len(unproven) > 0 {
		say("%s: still drained, since a reboot was under way; run `muster power cycle`, then `muster resume`", racks.Fold(unproven))
	}
	gone := map[*Node]bool{}
	for _, node := range leaving {
		gone[node] = true
	}
	p.Nodes = p.where(func(node *Node) bool { return !gone[node] })
	return nil
}

// CheckUnneeded refuses an image that an unfinished upgrade goes to, or would roll back to.
func CheckUnneeded(site *racks.Site, image string) error {
	p, err := Read(site)
	if err != nil || p == nil || p.Ended() {
		return err
	}
	if p.Image == image || slices.ContainsFunc(p.Nodes, func(node *Node) bool { return node.From == image }) {
		return fmt.Errorf("the unfinished upgrade to %s needs the image %s: %s", p.Image, image, p.waysOut())
	}
	return nil
}

func (p *Progress) waysOut() string {
	return fmt.Sprintf("finish it with `muster upgrade %s '%s'`, or undo it with `muster upgrade --rollback`", p.Image, p.Set)
}
