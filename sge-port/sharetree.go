package sge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

const (
	// eachUser is the leaf that stands for every user under its parent, with equal shares.
	eachUser = "default"
	// noProject holds the jobs that are in no project. The name of a project or user starts with a letter.
	noProject = "_no_project"
)

// shareNode is a node of the share tree.
type shareNode struct {
	name, kind, shares string
	children           []*shareNode
}

// usersBranch is a node whose users share equally.
func usersBranch(name, shares string) *shareNode {
	return &shareNode{name, "0", shares, []*shareNode{{name: eachUser, kind: "0", shares: "100"}}}
}

// projectShares gives each branch its shares. A project that states none counts as the smallest that does, and so do all the jobs in no project.
func projectShares(site *racks.Site) map[string]string {
	shares, least := map[string]string{}, 0
	for _, project := range site.Projects {
		if project.Share > 0 && (least == 0 || project.Share < least) {
			least = project.Share
		}
	}
	least = cmp.Or(least, 100)
	for name, project := range site.Projects {
		shares[name], shares[noProject] = strconv.Itoa(cmp.Or(project.Share, least)), strconv.Itoa(least)
	}
	return shares
}

// setShares changes just the branches that the site has changed. The rest of the tree is the admin's.
func (s *syncer) setShares(ctx context.Context, _ map[string][]string) error {
	shares := projectShares(s.site)
	changed := s.differences("shares", shares)
	if len(changed) == 0 {
		return nil
	}
	dump, err := s.Run(ctx, "qconf", "-sstree")
	if err != nil && !strings.Contains(err.Error(), "no sharetree") {
		return err
	}
	tree := cmp.Or(parseShareTree(dump), usersBranch("Root", "1"))
	before := tree.String()
	for _, name := range changed {
		// The branch of a project that the admin made is older than the site's entry, and outlives it.
		if shares[name] != "" || name == noProject || s.managedObjects.owns(projectKind.noun, name) {
			tree.setBranch(name, shares[name])
		}
	}
	if len(tree.children) == 0 {
		tree = usersBranch("Root", "1")
	}
	if tree.String() != before {
		if err := s.change(ctx, "set the shares of "+abridge(changed), upload{"-Mstree", "tree", tree.String()}); err != nil {
			return err
		}
	}
	s.recordAll("shares", shares)
	return nil
}

// setBranch gives a project its shares, or with none takes it out of the tree.
func (root *shareNode) setBranch(name, shares string) {
	parent, i := root.find(name)
	switch {
	case parent != nil && shares != "":
		parent.children[i].shares = shares
	case parent != nil && name == noProject:
		parent.children = slices.Replace(parent.children, i, i+1, parent.children[i].children...)
	case parent != nil:
		parent.children = slices.Delete(parent.children, i, i+1)
	case shares != "" && name == noProject:
		// Left at the root, each user would weigh as much as a whole project.
		if i := slices.IndexFunc(root.children, func(child *shareNode) bool { return child.name == eachUser }); i >= 0 {
			root.children[i] = &shareNode{name, "0", shares, []*shareNode{root.children[i]}}
		}
	case shares != "":
		root.children = append(root.children, usersBranch(name, shares))
	}
}

func (root *shareNode) find(name string) (parent *shareNode, index int) {
	for i, child := range root.children {
		if child.name == name {
			return root, i
		} else if parent, index = child.find(name); parent != nil {
			return parent, index
		}
	}
	return nil, 0
}

// parseShareTree reads qconf -sstree. It gives nil if there is no tree.
func parseShareTree(dump string) *shareNode {
	nodes := map[string]*shareNode{}
	byID := func(id string) *shareNode {
		nodes[id] = cmp.Or(nodes[id], &shareNode{})
		return nodes[id]
	}
	var root *shareNode
	node := &shareNode{}
	for line := range strings.Lines(strings.ReplaceAll(dump, "\\\n", "")) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "id":
			node = byID(value)
			root = cmp.Or(root, node)
		case "name":
			node.name = value
		case "type":
			node.kind = value
		case "shares":
			node.shares = value
		case "childnodes":
			for _, id := range members(value) {
				node.children = append(node.children, byID(id))
			}
		}
	}
	return root
}

// String gives the tree as qconf -Mstree takes it: depth first, since qconf goes by the order and not by the ids.
func (root *shareNode) String() string {
	text, _ := root.numbered(0)
	return text
}

func (root *shareNode) numbered(id int) (text string, next int) {
	var ids, branches []string
	next = id + 1
	for _, child := range root.children {
		ids = append(ids, strconv.Itoa(next))
		text, next = child.numbered(next)
		branches = append(branches, text)
	}
	return fmt.Sprintf("id=%d\nname=%s\ntype=%s\nshares=%s\nchildnodes=%s\n%s",
		id, root.name, root.kind, root.shares, cmp.Or(strings.Join(ids, ","), "NONE"), strings.Join(branches, "")), next
}
