package web

import (
	"cmp"
	"context"
	"sync"
	"time"

	ganglia "muster/ganglia-freebsd"
	"muster/internal/nodestate"
	"muster/internal/state/windows"
	image "muster/netboot-image"
	"muster/racks"
	"muster/services/nagios"
	sge "muster/sge-port"
	"muster/sge-port/accounting"
	"muster/sge-port/story"
)

// A source that hangs is given up on. The time for each node lets every probe of a dead cluster time out.
const (
	sourceTimeout  = 20 * time.Second
	timeoutPerNode = 8 * time.Millisecond
)

// Readings are the sources' answers, before they are joined.
type Readings struct {
	Site     *racks.Site
	Nodes    []*racks.Node // in the order of Report.Nodes
	Taken    time.Time
	Report   nodestate.Report
	Problems []nagios.Problem
	Images   []image.Image
	Upgrade  *Upgrade
	Windows  []windows.Window
	Reasons  []sge.Answer // of the waiting jobs
	Records  story.Reader // for what is read on request

	SiteErr, HistoryErr, NagiosErr, ImagesErr, UpgradeErr, ReasonsErr error

	caches *caches // those of the last snapshot, if there is one
}

// Read asks every source at once.
func Read(ctx context.Context, site *racks.Site) Readings {
	ctx, cancel := context.WithTimeout(ctx, sourceTimeout+time.Duration(len(site.Nodes))*timeoutPerNode)
	defer cancel()
	r := readFiles(site)
	var sources sync.WaitGroup
	r.Records = story.Reader{Scheduler: sge.CellOf(site), Paths: accounting.PathsOn(site.Platform)}
	sources.Go(func() {
		r.Report = nodestate.Collect(ctx, site, r.Nodes, nodestate.AskUsual)
		if len(r.Report.Waiting) > 0 {
			r.Reasons, r.ReasonsErr = sge.CellOf(site).Why(ctx, nil, "")
		}
	})
	if site.Services.Nagios {
		sources.Go(func() { r.Problems, r.NagiosErr = nagios.Problems(site) })
	}
	if site.Services.Gmetad {
		sources.Go(func() { r.HistoryErr = ganglia.CheckRecording(ctx, site) })
	}
	sources.Wait()
	return r
}

// readUnprobed leaves out this machine's Nagios and gmetad too, which do not watch this site.
func readUnprobed(site *racks.Site, why error) Readings {
	r := readFiles(site)
	r.Report, r.NagiosErr, r.HistoryErr = nodestate.Unprobed(site, r.Nodes, why), why, why
	return r
}

func readFiles(site *racks.Site) Readings {
	r := Readings{Site: site, Taken: time.Now()}
	r.Nodes, r.SiteErr = site.Select("@all")
	r.Images, r.ImagesErr = image.Store{Dir: site.State.Images()}.List()
	r.Upgrade, r.UpgradeErr = readUpgrade(site)
	plan, err := windows.Read(site)
	r.Windows, r.SiteErr = plan.Unfinished(r.Taken), cmp.Or(r.SiteErr, err)
	return r
}

func (r Readings) sources() []Source {
	services := r.Site.Services
	return []Source{
		newSource(siteSource, true, cmp.Or(r.SiteErr, r.Report.OffErr)),
		newSource(schedulerSource, services.Scheduler, r.Report.SchedulerErr),
		newSource(gangliaSource, services.Ganglia, r.Report.GangliaErr),
		newSource(historySource, services.Gmetad, r.HistoryErr),
		newSource(nagiosSource, services.Nagios, r.NagiosErr),
		newSource(imagesSource, true, r.ImagesErr),
		newSource(upgradeSource, true, r.UpgradeErr),
	}
}

func newSource(name string, used bool, err error) Source {
	switch {
	case !used:
		return Source{Name: name, State: "off"}
	case err != nil:
		return Source{Name: name, State: "down", Error: err.Error()}
	}
	return Source{Name: name, State: "up"}
}
