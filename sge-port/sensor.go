package sge

import (
	"context"
	"encoding/xml"
	"fmt"
	"strings"
)

// Reading is what a node's health sensor last said.
type Reading struct {
	Faults    string // each as "[KIND] text"; empty for a sound node
	Image     string // the one that it runs, if any
	MemoryMiB int
	Boot      string // differs from one boot to the next
}

// Readings gives the reading of each node whose execd qmaster hears.
func (c Cell) Readings(ctx context.Context) (map[string]Reading, error) {
	hosts, err := c.hostResources(ctx, "muster_health", "muster_image", "muster_memory", "muster_boot")
	if err != nil {
		return nil, err
	}
	readings := make(map[string]Reading, len(hosts))
	for name, values := range hosts {
		if values.has("muster_health") {
			readings[name] = Reading{strings.TrimPrefix(values.text("muster_health"), "ok"), strings.TrimPrefix(values.text("muster_image"), "-"), int(values.amount("muster_memory")), values.text("muster_boot")}
		}
	}
	return readings, nil
}

// hostResources gives each host's values of these resources.
func (c Cell) hostResources(ctx context.Context, names ...string) (map[string]resources, error) {
	out, err := c.Run(ctx, "qhost", "-xml", "-F", strings.Join(names, ","))
	if err != nil {
		return nil, unanswered(err)
	}
	var document struct {
		XMLName xml.Name `xml:"qhost"`
		Hosts   []struct {
			Name   string    `xml:"name,attr"`
			Values resources `xml:"resourcevalue"`
		} `xml:"host"`
	}
	// qhost misspells this entity.
	if err := xml.Unmarshal([]byte(strings.ReplaceAll(out, "%lt;", "&lt;")), &document); err != nil {
		return nil, fmt.Errorf("qmaster does not answer: qhost: %w", err)
	}
	hosts := make(map[string]resources, len(document.Hosts))
	for _, host := range document.Hosts {
		hosts[shortName(host.Name)] = host.Values
	}
	return hosts, nil
}
