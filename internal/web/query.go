package web

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"muster/internal/nodestate"
)

const (
	rowsPerPage = 200
	maxSetBytes = 4096
)

func (s *Snapshot) requestedNode(request *http.Request) (*Node, error) {
	name := request.PathValue("node")
	if node := s.byName[strings.ToLower(name)]; node != nil {
		return node, nil
	}
	return nil, refuse(http.StatusNotFound, "no such node in the site: %s", name)
}

var stateFilters = append(slices.Clone(nodestate.Summaries), nodestate.Down)

func (n *Node) isIn(state string) bool {
	return n.State == state || n.Summary == state || state == nodestate.Down && n.Summary == nodestate.Unreachable
}

// selectNodes gives the nodes that match all of set, state and image.
func (s *Snapshot) selectNodes(query url.Values) ([]*Node, error) {
	set, err := requestedSet(query)
	if err != nil {
		return nil, err
	}
	nodes, err := s.nodesOfSet(set)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%w", err)
	}
	return filterNodes(nodes, query)
}

func requestedSet(query url.Values) (string, error) {
	set := strings.TrimSpace(query.Get("set"))
	if len(set) > maxSetBytes {
		return "", refuse(http.StatusBadRequest, "the node set is longer than %d bytes", maxSetBytes)
	}
	return set, nil
}

// nodesOfSet gives all nodes for an empty set.
func (s *Snapshot) nodesOfSet(set string) ([]*Node, error) {
	if set == "" {
		return slices.Clone(s.Nodes), nil
	}
	selected, err := s.site.Select(set)
	nodes := make([]*Node, len(selected))
	for i, node := range selected {
		nodes[i] = s.byName[node.Name]
	}
	return nodes, err
}

func filterNodes(nodes []*Node, query url.Values) ([]*Node, error) {
	state, image := query.Get("state"), query.Get("image")
	if state != "" && !slices.Contains(stateFilters, state) {
		return nil, refuse(http.StatusBadRequest, "%q is not a state; the states are %s", state, strings.Join(stateFilters, ", "))
	}
	return slices.DeleteFunc(nodes, func(node *Node) bool {
		return (state != "" && !node.isIn(state)) || (image != "" && node.Image != image && node.RunningImage != image)
	}), nil
}

// paged is one page of a long table.
type paged[T any] struct {
	Rows               []T
	First, Last, Total int
	Previous, Next     string // links
}

// paginate takes a page past the end for the last, since a list shrinks while it is watched.
func paginate[T any](rows []T, query url.Values) paged[T] {
	pages := max(1, (len(rows)+rowsPerPage-1)/rowsPerPage)
	page, _ := strconv.Atoi(query.Get("page"))
	page = min(max(page, 1), pages)
	link := func(page int) string {
		if page < 1 || page > pages {
			return ""
		}
		changed := maps.Clone(query)
		changed.Set("page", strconv.Itoa(page))
		return "?" + changed.Encode()
	}
	first, last := (page-1)*rowsPerPage, min(page*rowsPerPage, len(rows))
	return paged[T]{rows[first:last], first + 1, last, len(rows), link(page - 1), link(page + 1)}
}
