package sge

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"muster/racks"
	"muster/sge-port/units"
)

// Reported is what a node's load sensors say, of the values that a job may ask for.
type Reported map[string]string

// ImageValue is the one of them that names the node's image.
const ImageValue = "muster_image"

func (c Cell) complexes(ctx context.Context) (object, error) {
	dump, err := c.Run(ctx, "qconf", "-sc")
	return parseObject(dump), err
}

// Reported gives each node's values, without Grid Engine's own.
func (c Cell) Reported(ctx context.Context) (map[string]Reported, error) {
	complexes, err := c.complexes(ctx)
	if err != nil {
		return nil, unanswered(err)
	}
	names := []string{ImageValue}
	for _, line := range complexes {
		// Its shortcut, type, relation, requestable and consumable.
		if fields := strings.Fields(line.value); len(fields) > 4 && fields[3] != "NO" && fields[4] == "NO" &&
			line.name != ImageValue && !slices.Contains(racks.BuiltInResources, line.name) {
			names = append(names, line.name)
		}
	}
	hosts, err := c.hostResources(ctx, names...)
	reported := map[string]Reported{}
	for host, values := range hosts {
		reported[host] = Reported{}
		for _, value := range values {
			if value.Dominance == "hl" {
				reported[host][value.Name] = value.Value
			}
		}
	}
	return reported, err
}

// poolWithSensors is poolOf, with the nodes that are asleep judged by what they last reported.
func (d *demander) poolWithSensors(ctx context.Context, job request) (*pool, error) {
	where, err := d.poolOf(ctx, d.cell, job)
	if err != nil {
		return nil, err
	}
	var sensed resources
	rest := job
	rest.Asked = slices.DeleteFunc(slices.Clone(job.Asked), func(asked resource) bool {
		if slices.Contains(racks.BuiltInResources, asked.Name) {
			return false
		}
		for _, values := range d.reported {
			if _, has := values[asked.Name]; has {
				sensed = append(sensed, asked)
				return true
			}
		}
		return false
	})
	if sensed == nil {
		return where, nil
	}
	key := where.key + " sensed"
	if d.pools[key] != nil {
		return d.pools[key], nil
	}
	wider, err := d.poolOf(ctx, d.cell, rest)
	if err != nil {
		return nil, err
	}
	found := &pool{key: key, usable: where.usable, totals: where.totals}
	for _, n := range wider.asleep {
		meets := !slices.ContainsFunc(sensed, func(asked resource) bool {
			value, has := d.reported[n.name][asked.Name]
			return !has || !satisfies(d.complexes.get(asked.Name), asked.Value, value)
		})
		if meets || slices.Contains(where.asleep, n) {
			found.asleep = append(found.asleep, n)
		}
	}
	if found.all = slices.Concat(found.usable, found.asleep); len(found.all) == 0 {
		found.refusal = never("no node reports what it asks for.")
	}
	d.pools[key] = found
	return found, nil
}

// satisfies compares a request with a value. definition is a line of qconf -sc after the name.
func satisfies(definition, asked, value string) bool {
	fields := strings.Fields(definition)
	if len(fields) < 3 {
		return false
	}
	var order int
	switch kind := fields[1]; kind {
	case "INT", "DOUBLE", "MEMORY":
		order = cmp.Compare(units.Amount(asked), units.Amount(value))
	case "TIME":
		order = cmp.Compare(units.Duration(asked), units.Duration(value))
	case "BOOL":
		isTrue := func(text string) bool { return strings.EqualFold(text, "true") || units.Amount(text) != 0 }
		return isTrue(asked) == isTrue(value)
	default:
		if kind == "CSTRING" || kind == "HOST" {
			asked, value = strings.ToLower(asked), strings.ToLower(value)
		}
		if order = strings.Compare(asked, value); slices.ContainsFunc(strings.Split(asked, "|"), func(pattern string) bool {
			matched, _ := path.Match(pattern, value)
			return matched
		}) {
			order = 0
		}
	}
	return map[string]bool{"==": order == 0, "!=": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[fields[2]]
}
