package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"muster/racks/elevation"
	"muster/services/nagios"
)

// overviewRows is how many jobs and problems the first page lists.
const overviewRows = 8

// page is what goes inside the frame that all pages share.
type page struct {
	Title, Tab string
	body       []byte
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
			FirstProblems []nagios.Problem
		}{s, s.draw(s.elevations, byLoad), s.Jobs[:min(len(s.Jobs), overviewRows)], s.Problems[:min(len(s.Problems), overviewRows)]})
	})
	return page{"Racks", "/", body}, err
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
	return page{"Rack " + number, "/", body}, err
}

func nodesPage(s *Snapshot, request *http.Request) (page, error) {
	query := request.URL.Query()
	nodes, err := s.selectNodes(query)
	if err != nil {
		return page{}, err
	}
	body, err := render("nodes", struct {
		Query url.Values
		Nodes paged[*Node]
	}{query, paginate(nodes, query)})
	return page{"Nodes", "/nodes", body}, err
}

func nodePage(s *Snapshot, request *http.Request) (page, error) {
	node, err := s.requestedNode(request)
	if err != nil {
		return page{}, err
	}
	shown, err := requestedSpan(request)
	if err != nil {
		return page{}, err
	}
	history, historyErr := s.history(request.Context(), node, shown)
	problems := slices.DeleteFunc(slices.Clone(s.Problems), func(problem nagios.Problem) bool { return problem.Host != node.Name })
	body, err := render("node", struct {
		Snapshot   *Snapshot
		Node       *Node
		Jobs       []*Job
		Problems   []nagios.Problem
		Span       span
		Spans      []span
		Graphs     []graph
		HistoryErr error
	}{s, node, node.jobs, problems, shown, spans, drawGraphs(history, shown, s.Taken), historyErr})
	return page{node.Name, "/nodes", body}, err
}

func queuePage(s *Snapshot, request *http.Request) (page, error) {
	query := request.URL.Query()
	user, state := query.Get("user"), query.Get("state")
	if state != "" && state != "running" && state != "waiting" {
		return page{}, refuse(http.StatusBadRequest, "jobs are running or waiting, not %q", state)
	}
	jobs := slices.DeleteFunc(slices.Clone(s.Jobs), func(job *Job) bool {
		return (user != "" && job.Owner != user) || (state != "" && job.Waiting != (state == "waiting"))
	})
	body, err := render("queue", struct {
		Snapshot    *Snapshot
		User, State string
		Jobs        paged[*Job]
	}{s, user, state, paginate(jobs, query)})
	return page{"Queue", "/queue", body}, err
}

func problemsPage(s *Snapshot, request *http.Request) (page, error) {
	body, err := render("problems", struct {
		Snapshot *Snapshot
		Problems paged[nagios.Problem]
	}{s, paginate(s.Problems, request.URL.Query())})
	return page{"Problems", "/problems", body}, err
}

func imagesPage(s *Snapshot, _ *http.Request) (page, error) {
	body, err := render("images", s)
	return page{"Images", "/images", body}, err
}

func missingPage(_ *Snapshot, request *http.Request) (page, error) {
	return page{}, refuse(http.StatusNotFound, "there is no page %s", request.URL.Path)
}
