package repository

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"muster/internal/state"
	"muster/netboot-image/pkgversion"
)

// A catalogue has no signed date or serial number, and an old one keeps its
// good signature. So its age is told from its packages, by comparing each with
// the newest build of it that the same repository has offered.

// accepted is what the signed catalogues of one repository have listed.
type accepted struct {
	Location string           `json:"location"`
	Packages map[string]build `json:"packages"`
}

// Check finds a file that has lost its list.
func (a accepted) Check() error {
	if a.Packages == nil {
		return errors.New("the list of packages is missing")
	}
	return nil
}

// build is one file of a package.
type build struct {
	Version string `json:"version"`
	// Built is poudriere's note of the time. Base packages have none.
	Built time.Time `json:"built,omitzero"`
	// Sums has a short checksum of each file that had this version, the newest last.
	Sums []string `json:"sums"`
}

func buildOf(p *Package) build {
	stamp, _ := p.Annotations["build_timestamp"].(string)
	built, _ := time.Parse("2006-01-02T15:04:05Z0700", stamp)
	return build{p.Version, built.UTC(), []string{sha256Hex([]byte(p.Sum))[:16]}}
}

// compare is negative if a catalogue's build is older than the known one, and positive if it is newer.
func (b build) compare(known build) int {
	if order := pkgversion.Compare(b.Version, known.Version); order != 0 {
		return order
	}
	if order := b.Built.Compare(known.Built); order != 0 && !b.Built.IsZero() && !known.Built.IsZero() {
		return order
	}
	if seen := slices.Index(known.Sums, b.Sums[0]); seen >= 0 {
		return seen - (len(known.Sums) - 1)
	}
	return 1
}

func (r *Repository) acceptedFile() state.File {
	return state.File{
		Path:      filepath.Join(r.options.Accepted, sha256Hex([]byte(r.Location))[:16]+".json"),
		WithoutIt: "the next build takes any signed catalogue of " + r.Location + ", however old",
	}
}

func (r *Repository) checkFreshness(chosen []*Package) error {
	if r.Signer == "" {
		return nil // anyone could have written it
	}
	var known accepted
	if _, err := r.acceptedFile().Read(&known); err != nil {
		return err
	}
	cause, forget := r.earlierRelease(chosen), ""
	if cause == "" {
		cause = r.stepBack(known, chosen)
		forget = ". If the repository went back for good, delete " + r.acceptedFile().Path
	}
	if cause != "" && !r.options.AllowStale {
		return fmt.Errorf("the catalogue of %s is stale: %s. To build from it all the same, add --allow-stale%s", r.Location, cause, forget)
	} else if cause != "" {
		r.say("warning: the catalogue of %s is stale: %s", r.Location, cause)
	}
	return nil
}

// stepBack describes a package that is older than it has been, or gives "". Among
// thousands of ports one may go back while others go on; that matters only if it is chosen.
func (r *Repository) stepBack(known accepted, chosen []*Package) (cause string) {
	goesOn := false
	for _, p := range inNameOrder(r.newest()) {
		before, listed := known.Packages[p.Name]
		if !listed {
			continue
		}
		order := buildOf(p).compare(before)
		goesOn = goesOn || order > 0
		if order >= 0 {
			continue
		}
		cause = fmt.Sprintf("it has %s, and one that was accepted before had %s", p.FullName(), before.Version)
		if p.Version == before.Version {
			cause = fmt.Sprintf("it has an older build of %s than one that was accepted before", p.FullName())
		}
		if slices.ContainsFunc(chosen, func(c *Package) bool { return c.Name == p.Name }) {
			return cause
		}
	}
	if goesOn {
		return ""
	}
	return cause
}

var (
	releaseLocation = regexp.MustCompile(`/FreeBSD:(\d+):[^/]+/base_release_(\d+)$`)
	releaseOf       = regexp.MustCompile(`^\d+\.\d+`)
)

// earlierRelease catches, even at the first use, the catalogue of 15.0 in the place of 15.1's. The same key signs both.
func (r *Repository) earlierRelease(chosen []*Package) string {
	place := releaseLocation.FindStringSubmatch(r.Location)
	if place == nil || len(chosen) == 0 {
		return ""
	}
	newest := slices.MaxFunc(chosen, func(a, b *Package) int { return pkgversion.Compare(a.Version, b.Version) })
	release, wanted := releaseOf.FindString(newest.Version), place[1]+"."+place[2]
	if release != "" && pkgversion.Compare(release, wanted) < 0 {
		return fmt.Sprintf("it is of FreeBSD %s, not %s", release, wanted)
	}
	return ""
}

// rememberAccepted only ever raises what is known, so that --allow-stale holds for one build.
func (r *Repository) rememberAccepted() error {
	if r.Signer == "" {
		return nil
	}
	file := r.acceptedFile()
	unlock, err := file.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	known := accepted{r.Location, map[string]build{}}
	if _, err := file.Read(&known); err != nil {
		return err
	}
	for name, p := range r.newest() {
		now := buildOf(p)
		if before, listed := known.Packages[name]; listed && now.compare(before) <= 0 {
			continue
		} else if before.Version == now.Version {
			now.Sums = append(before.Sums[max(0, len(before.Sums)-maxRebuilds):], now.Sums...)
		}
		known.Packages[name] = now
	}
	return file.Write(known)
}

// maxRebuilds is how many earlier files of one version are remembered.
const maxRebuilds = 8
