package inspect

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"muster/racks"
)

// Hardware is what a node says of itself. What its firmware does not tell is empty.
type Hardware struct {
	CPU          string `json:"cpu"`
	Cores        int    `json:"cores"`
	Threads      int    `json:"threads"`
	MemoryMiB    int64  `json:"memory_mib"`
	Model        string `json:"model"`
	Serial       string `json:"serial"`
	Firmware     string `json:"firmware"`
	FirmwareDate string `json:"firmware_date"`
	Disks        []Disk `json:"disks"`
	Links        []Link `json:"links"`

	nearMiB int64 // see levelMemory
}

// Disk is a disk, or a RAID controller's volume.
type Disk struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	Model  string `json:"model"`
	Serial string `json:"serial"`
}

// Link is an Ethernet port that has a link.
type Link struct {
	Name       string `json:"name"`
	Mbits      int64  `json:"mbits"`
	HalfDuplex bool   `json:"half_duplex"`
}

var (
	// placeholder matches what makers leave in the fields that they do not fill in.
	placeholder = regexp.MustCompile(`(?i)^(to be filled.*|default string|not (specified|applicable|available)|system (serial number|product name|manufacturer)|n/?a|none|unknown|\(null\)|0?1234567890?|0*)$`)
	linkSpeed   = regexp.MustCompile(`^([0-9]+)(G?)`)
	virtualLink = regexp.MustCompile(`groups:.* (vlan|lagg|epair|bridge|tap|vxlan)\b`)
)

func parse(output string) (*Hardware, error) {
	output, links, _ := strings.Cut(output, "\n== links\n")
	output, disks, _ := strings.Cut(output, "\n== disks")
	values := map[string]string{}
	for line := range strings.Lines(output) {
		key, value, _ := strings.Cut(line, "=")
		values[key] = tidy(strings.Trim(value, "\"\n"))
	}
	h := &Hardware{CPU: values["hw.model"], Firmware: values["smbios.bios.version"], FirmwareDate: values["smbios.bios.reldate"], Disks: parseDisks(disks), Links: parseLinks(links)}
	h.Cores, h.Threads, h.MemoryMiB = int(number(values["kern.smp.cores"])), int(number(values["hw.ncpu"])), number(values["hw.physmem"])>>20
	if h.Cores < 1 || h.Threads < 1 || h.MemoryMiB < 1 {
		return nil, errors.New("it did not say what processors and memory it has")
	}
	if date, err := time.Parse("01/02/2006", h.FirmwareDate); err == nil {
		h.FirmwareDate = date.Format(time.DateOnly)
	}
	// A machine built from parts has only its board's name and number.
	for _, part := range []string{"smbios.planar.", "smbios.system."} {
		if product := values[part+"product"]; product != "" {
			h.Model = strings.TrimSpace(values[part+"maker"] + " " + product)
		}
		if serial := values[part+"serial"]; serial != "" {
			h.Serial = serial
		}
	}
	return h, nil
}

// tidy makes firmware's text one line, or nothing if it is a placeholder.
func tidy(text string) string {
	text = racks.OneLine(text)
	if placeholder.MatchString(text) {
		return ""
	}
	return text
}

// number reads the first word, and gives 0 if that is none.
func number(text string) int64 {
	word, _, _ := strings.Cut(text, " ")
	value, _ := strconv.ParseInt(word, 10, 64)
	return value
}

// parseDisks leaves out optical drives, and a BMC's empty virtual ones.
func parseDisks(text string) []Disk {
	disks := []Disk{}
	for _, block := range strings.Split(text, "Geom name: ")[1:] {
		name, rest, _ := strings.Cut(block, "\n")
		disk := Disk{Name: tidy(name)}
		for line := range strings.Lines(rest) {
			switch key, value, _ := strings.Cut(strings.TrimSpace(line), ": "); key {
			case "Mediasize":
				disk.Bytes = number(value)
			case "descr":
				disk.Model = tidy(value)
			case "ident":
				disk.Serial = tidy(value)
			}
		}
		if disk.Bytes > 0 && !strings.HasPrefix(disk.Name, "cd") {
			disks = append(disks, disk)
		}
	}
	slices.SortFunc(disks, func(a, b Disk) int { return strings.Compare(a.Name, b.Name) })
	return disks
}

func parseLinks(text string) []Link {
	links := []Link{}
	// Each interface's further lines begin with a tab.
	for block := range strings.Lines(strings.ReplaceAll(text, "\n\t", "\t")) {
		name, _, _ := strings.Cut(block, ": ")
		_, media, _ := strings.Cut(block, "\tmedia: Ethernet ")
		media, _, _ = strings.Cut(media, "\t")
		// What was negotiated follows what was asked for, in parentheses.
		media = media[strings.IndexByte(media, '(')+1:]
		speed := linkSpeed.FindStringSubmatch(media)
		if speed == nil || !strings.Contains(block, "\tstatus: active") || virtualLink.MatchString(block) {
			continue
		}
		mbits := number(speed[1])
		if speed[2] != "" {
			mbits *= 1000
		}
		links = append(links, Link{tidy(name), mbits, strings.Contains(media, "half-duplex")})
	}
	return links
}
