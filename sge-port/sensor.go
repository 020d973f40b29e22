package sge

import (
	"context"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// Reading is what a node's health sensor last said.
type Reading struct {
	Faults    string // each as "[KIND] text"; empty for a sound node
	Image     string // the one that it runs, if any
	MemoryMiB int
}

// Readings gives the reading of each node whose execd qmaster hears.
func (c Cell) Readings(ctx context.Context) (map[string]Reading, error) {
	out, err := c.Run(ctx, "qhost", "-xml", "-F", "muster_health,muster_image,muster_memory")
	if err != nil {
		return nil, unanswered(err)
	}
	var document struct {
		XMLName xml.Name `xml:"qhost"`
		Hosts   []struct {
			Name   string `xml:"name,attr"`
			Values []struct {
				Name string `xml:"name,attr"`
				Text string `xml:",chardata"`
			} `xml:"resourcevalue"`
		} `xml:"host"`
	}
	if err := xml.Unmarshal([]byte(out), &document); err != nil {
		return nil, fmt.Errorf("qmaster does not answer: qhost: %w", err)
	}
	readings := make(map[string]Reading, len(document.Hosts))
	for _, host := range document.Hosts {
		values := map[string]string{}
		for _, value := range host.Values {
			values[value.Name] = value.Text
		}
		if health, heard := values["muster_health"]; heard {
			memory, _ := strconv.ParseFloat(values["muster_memory"], 64)
			readings[shortName(host.Name)] = Reading{strings.TrimPrefix(health, "ok"), strings.TrimPrefix(values["muster_image"], "-"), int(memory)}
		}
	}
	return readings, nil
}
