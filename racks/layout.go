package racks

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Layout says how diskprep divides a node's disk. Raising Version makes every
// node that has the layout repartition at its next boot.
type Layout struct {
	Version    int         `toml:"version" json:"version"`
	Partitions []Partition `toml:"partitions" json:"partitions"`
}

// Partition is one part of a Layout.
type Partition struct {
	// Mount is an absolute path, or "swap".
	Mount string `toml:"mount" json:"mount"`
	// Size is fixed ("4G"), a share of the disk ("20%"), or "rest".
	Size string `toml:"size" json:"size"`
	// Min and Max bound a share or the rest, so that one layout suits small and large disks.
	Min string `toml:"min,omitempty" json:"min,omitempty"`
	Max string `toml:"max,omitempty" json:"max,omitempty"`
}

// Extent is a Partition's size in numbers: Percent of the disk, or the Rest of
// it, kept between MinMiB and MaxMiB. A fixed size has equal bounds, and a
// MaxMiB of 0 is no bound.
type Extent struct {
	Percent        int
	Rest           bool
	MinMiB, MaxMiB int64
}

// DefaultLayout is the layout of a node whose site names no other. It needs a disk of 1.5 GiB.
var DefaultLayout = Layout{
	Version: 1,
	Partitions: []Partition{
		{Mount: "swap", Size: "10%", Max: "16G"},
		{Mount: "/var", Size: "20%", Min: "512M", Max: "16G"},
		{Mount: "/tmp", Size: "20%", Min: "256M", Max: "64G"},
		{Mount: "/localscratch", Size: "rest", Min: "512M"},
	},
}

const (
	maxLayoutVersion = 9999 // four digits fit in a glabel name
	maxPartitions    = 16
	minPartitionMiB  = 16
)

var (
	layoutMountPattern = regexp.MustCompile(`^(/[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}){1,8}$`)
	layoutSizePattern  = regexp.MustCompile(`^(?i)([0-9]{1,7}) ?([MGT])(i?B)?$`)
	// A partition over one of these would hide part of the running system.
	imageTrees = []string{"/bin", "/boot", "/conf", "/dev", "/etc", "/lib", "/libexec", "/sbin", "/usr"}
)

// Validate reports the first thing that would keep diskprep from making the layout.
func (l Layout) Validate() error {
	if l.Version < 1 || l.Version > maxLayoutVersion {
		return fmt.Errorf("version is %d; it must be from 1 to %d", l.Version, maxLayoutVersion)
	}
	if n := len(l.Partitions); n < 1 || n > maxPartitions {
		return fmt.Errorf("has %d partitions; it must have from 1 to %d", n, maxPartitions)
	}
	percent, hasRest := 0, false
	for i, p := range l.Partitions {
		extent, err := p.Extent()
		err = cmp.Or(p.checkMount(l.Partitions[:i]), err)
		if extent.Rest && hasRest {
			err = cmp.Or(err, errors.New("only one partition can take the rest"))
		}
		if err != nil {
			return fmt.Errorf("partition %d (%q): %w", i+1, p.Mount, err)
		}
		percent += extent.Percent
		hasRest = hasRest || extent.Rest
	}
	if percent > 100 {
		return fmt.Errorf("the shares add up to %d%% of the disk", percent)
	}
	if percent == 100 && slices.ContainsFunc(l.Partitions, func(p Partition) bool { return !strings.HasSuffix(p.Size, "%") }) {
		return errors.New("the shares add up to 100% and leave no space for the other partitions")
	}
	return nil
}

func (p Partition) checkMount(earlier []Partition) error {
	if p.Mount != "swap" && !layoutMountPattern.MatchString(p.Mount) {
		return errors.New(`mount must be "swap" or a path such as /localscratch, of letters, digits, "_", "." and "-"`)
	}
	for _, tree := range imageTrees {
		if strings.HasPrefix(p.Mount+"/", tree+"/") {
			return fmt.Errorf("%s belongs to the image", tree)
		}
	}
	for _, other := range earlier {
		if other.Mount == p.Mount {
			return errors.New("is listed twice")
		}
		if strings.HasPrefix(other.Mount, p.Mount+"/") {
			return fmt.Errorf("must come before %s, which it would hide", other.Mount)
		}
	}
	return nil
}

// Extent reads the partition's size and bounds.
func (p Partition) Extent() (Extent, error) {
	extent := Extent{MinMiB: minPartitionMiB, Rest: p.Size == "rest"}
	var err error
	if digits, isShare := strings.CutSuffix(p.Size, "%"); isShare {
		if extent.Percent, err = strconv.Atoi(digits); err != nil || extent.Percent < 1 || extent.Percent > 100 {
			return Extent{}, fmt.Errorf("size %q must be a whole number from 1%% to 100%%", p.Size)
		}
	} else if !extent.Rest {
		size, err := layoutMiB(p.Size)
		if err != nil {
			return Extent{}, fmt.Errorf(`size %w, a share such as 20%%, or "rest"`, err)
		}
		if p.Min != "" || p.Max != "" {
			return Extent{}, errors.New("a fixed size takes no min or max")
		}
		return Extent{MinMiB: size, MaxMiB: size}, nil
	}
	if p.Min != "" {
		if extent.MinMiB, err = layoutMiB(p.Min); err != nil {
			return Extent{}, fmt.Errorf("min %w", err)
		}
	}
	if p.Max != "" {
		if extent.MaxMiB, err = layoutMiB(p.Max); err != nil {
			return Extent{}, fmt.Errorf("max %w", err)
		}
		if extent.MaxMiB < extent.MinMiB {
			return Extent{}, fmt.Errorf("max %s is less than min %s", p.Max, p.Min)
		}
	}
	return extent, nil
}

func layoutMiB(size string) (int64, error) {
	if match := layoutSizePattern.FindStringSubmatch(size); match != nil {
		count, err := strconv.ParseInt(match[1], 10, 64)
		mib := count << (10 * strings.Index("MGT", strings.ToUpper(match[2])))
		if err == nil && mib >= minPartitionMiB {
			return mib, nil
		}
	}
	return 0, fmt.Errorf("%q must be %dM or more, written like 512M, 4G or 1T", size, minPartitionMiB)
}
