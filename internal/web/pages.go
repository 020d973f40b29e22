package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"muster/racks/elevation"
)

// overviewRows is how many jobs and problems the first page lists.
const overviewRows = 8

// page is what goes inside the frame that all pages share.
type page struct {
	Title, Tab string
	Search     string // the text in the search box
	body       []byte
	missing    bool // it offers others in place of what was asked for, with status 404
}

// A view makes a route's page.
type view func(*Snapshot, *http.Request) (page, error)

func overviewPage(s *Snapshot, request *http.Request) (page, error) {
	byLoad, err := requestedColouring(request)
	if err != nil {
		return page{}, err
	}
	body, err := s.cached(fmt.Sprint("overview/", byLoad), func() ([]byte, error) {
		return render("overview", struct {
			*Snapshot
			Drawing       drawing
			FirstJobs     []*Job
			FirstProblems []Problem
		}{s, s.draw(s.elevations, byLoad), s.Jobs[:min(len(s.Jobs), overviewRows)], s.Problems[:min(len(s.Problems), overviewRows)]})
	})
	return page{Title: "Racks", Tab: "/", body: body}, err
}

func rackPage(s *Snapshot, request *http.Request) (page, error) {
	byLoad, err := requestedColouring(request)
	if err != nil {
		return page{}, err
	}
	number := request.PathValue("rack")
	i := slices.IndexFunc(s.elevations, func(rack elevation.Rack) bool { return rack.Number != 0 && strconv.Itoa(rack.Number) == number })
	if i < 0 {
		return page{}, refuse(http.StatusNotFound, "the site has no rack %s", number)
	}
	nodes := slices.DeleteFunc(slices.Clone(s.Nodes), func(node *Node) bool { return node.Rack != s.elevations[i].Number })
	body, err := render("rack", struct {
		Number  string
		Drawing drawing
		Nodes   paged[*Node]
	}{number, s.draw(s.elevations[i:i+1], byLoad), paginate(nodes, request.URL.Query())})
	return page{Title: "Rack " + number, Tab: "/", body: body}, err
}

func nodesPage(s *Snapshot, request *http.Request) (page, error) {
	return s.nodeList(request.URL.Query())
}

func (s *Snapshot) nodeList(query url.Values) (page, error) {
	text, err := requestedSet(query)
	if err != nil {
		return page{}, err
	}
	found := s.search(text)
	nodes, err := filterNodes(found.nodes, query)
	if err != nil {
		return page{}, err
	}
	body, err := render("nodes", struct {
		Query  url.Values
		Search search
		Nodes  paged[*Node]
	}{query, found, paginate(nodes, query)})
	return page{Title: "Nodes", Tab: "/nodes", Search: text, body: body, missing: found.Failed()}, err
}

func nodePage(s *Snapshot, request *http.Request) (page, error) {
	node, err := s.requestedNode(request)
	if err != nil {
		list, err := s.nodeList(url.Values{"set": {request.PathValue("node")}})
		list.missing = true
		return list, err
	}
	shown, err := requestedSpan(request)
	if err != nil {
		return page{}, err
	}
	history, historyErr := s.history(request.Context(), node, shown)
	problems := slices.DeleteFunc(slices.Clone(s.Problems), func(problem Problem) bool { return problem.Host != node.Name })
	body, err := render("node", struct {
		Snapshot   *Snapshot
		Node       *Node
		Jobs       []*Job
		Problems   []Problem
		Span       span
		Spans      []span
		Graphs     []graph
		HistoryErr error
	}{s, node, node.jobs, problems, shown, spans, drawGraphs(history, shown, s.Taken), historyErr})
	return page{Title: node.Name, Tab: "/nodes", body: body}, err
}

func problemsPage(s *Snapshot, request *http.Request) (page, error) {
	body, err := render("problems", struct {
		Snapshot *Snapshot
		Problems paged[Problem]
	}{s, paginate(s.Problems, request.URL.Query())})
	return page{Title: "Problems", Tab: "/problems", body: body}, err
}

func imagesPage(s *Snapshot, _ *http.Request) (page, error) {
	body, err := render("images", s)
	return page{Title: "Images", Tab: "/images", body: body}, err
}

func missingPage(_ *Snapshot, request *http.Request) (page, error) {
	return page{}, refuse(http.StatusNotFound, "there is no page %s", request.URL.Path)
}
