// Power saving on a simulated month, beside the same cluster always on. Its figures are the same on every machine.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"muster/internal/ops/powersave/simulation"
)

const (
	nodes = 128
	days  = 30
	seeds = 2
)

func main() {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "LOAD\tJOBS\tSETTINGS\tUNUSED\tOFF\tMEAN WAIT\tMEDIAN\t95%\tSTARTS A NODE-DAY\tMOST")
	for _, load := range []float64{0.25, 0.5, 0.75} {
		for _, c := range []struct {
			name string
			simulation.Options
		}{
			{"always on", simulation.Options{}},
			{"the defaults", simulation.Options{Idle: 30 * time.Minute, Spare: 1}},
			{"idle 2h, spare 4", simulation.Options{Idle: 2 * time.Hour, Spare: 4}},
			{"idle 10m, spare 0", simulation.Options{Idle: 10 * time.Minute}},
			{"pack = false", simulation.Options{Idle: 30 * time.Minute, Spare: 1, Spread: true}},
		} {
			c.Nodes, c.Days, c.BootTime = nodes, days, 3*time.Minute
			_, _ = fmt.Fprintf(table, "%.0f%%\t%s\n", 100*load, measure(c.name, c.Options, load))
		}
	}
	fmt.Printf("%d nodes of %d cores that boot in 3 minutes; %d days, with each of %d seeds. Waits are in minutes.\n", nodes, simulation.Cores, days, seeds)
	fmt.Println("UNUSED and OFF are shares of all node-hours. MOST is the starts a day of the node that had the most.")
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func measure(name string, options simulation.Options, load float64) string {
	var waits []time.Duration
	var unused, off, waited float64
	starts, most := 0, 0
	for seed := range uint64(seeds) {
		result := simulation.Run(options, simulation.Workload(seed, nodes, days, load))
		if result.Unstarted > 0 {
			log.Fatalf("%s, seed %d: %d jobs never started", name, seed, result.Unstarted)
		}
		waits, unused, off = append(waits, result.Waits...), unused+result.Unused.Hours(), off+result.Off.Hours()
		byNode := make([]int, nodes)
		for _, s := range result.Switches {
			if s.On {
				starts++
				byNode[s.Node]++
			}
		}
		most = max(most, slices.Max(byNode))
	}
	slices.Sort(waits)
	for _, wait := range waits {
		waited += wait.Minutes()
	}
	const nodeDays = nodes * days * seeds
	return fmt.Sprintf("%d\t%s\t%.1f%%\t%.1f%%\t%.1f\t%.1f\t%.1f\t%.2f\t%.2f", len(waits)/seeds, name, 100*unused/24/nodeDays, 100*off/24/nodeDays,
		waited/float64(len(waits)), waits[len(waits)/2].Minutes(), waits[len(waits)*95/100].Minutes(), float64(starts)/nodeDays, float64(most)/days)
}
