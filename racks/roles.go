package racks

import (
	"cmp"
	"fmt"
	"slices"
)

// Role is what a node is for.
type Role string

// A login node submits jobs and a storage node exports its disks. Neither runs jobs.
const (
	Compute Role = "compute"
	Login   Role = "login"
	Storage Role = "storage"
)

func (r Role) check() error {
	if !slices.Contains([]Role{"", Compute, Login, Storage}, r) {
		return fmt.Errorf("role %q is not %s, %s or %s", r, Compute, Login, Storage)
	}
	return nil
}

// RunsJobs says whether the scheduler starts jobs on the node.
func (n *Node) RunsJobs() bool { return n.Profile == nil || n.Profile.Role == Compute }

// SplitByJobs parts the nodes that run jobs from the others.
func SplitByJobs(nodes []*Node) (compute, others []*Node) {
	for _, node := range nodes {
		if node.RunsJobs() {
			compute = append(compute, node)
		} else {
			others = append(others, node)
		}
	}
	return compute, others
}

// WithRole keeps the nodes that have the role.
func WithRole(nodes []*Node, role Role) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *Node) bool { return node.Profile.Role != role })
}

// roleOf gives the role of a node in the groups, and an error if they disagree.
func (s *Settings) roleOf(groups []string) (Role, error) {
	var role Role
	var giver string
	for _, name := range groups {
		if given := s.Groups[name].Role; role == "" {
			role, giver = given, name
		} else if given != "" && given != role {
			return role, fmt.Errorf("@%s makes it a %s node, and @%s a %s node", giver, role, name, given)
		}
	}
	return cmp.Or(role, Compute), nil
}
