// Command shell measures muster run beside pdsh and clush, against one OpenSSH
// server that answers on every node's address in a network namespace.
package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"muster/internal/fanout/sshtest"
)

var (
	sizes     = flag.String("sizes", "300,1000", "numbers of endpoints to time")
	fanout    = flag.String("fanout", "64", "fan-out of every tool")
	rounds    = flag.Int("rounds", 3, "runs of each tool; the median is shown")
	loudNodes = flag.Int("loud-nodes", 1000, "endpoints in the memory test, or 0 to leave it out")
	loudBytes = flag.Int("loud-bytes", 10_000_000, "bytes that each of them prints")
	pushNodes = flag.Int("push", 0, "time muster push to this many endpoints, in place of the rest")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := sshtest.Isolate(); err != nil {
		log.Fatal(err)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if *pushNodes > 0 {
		c, err := newCluster(*pushNodes)
		if err != nil {
			return err
		}
		defer c.stop()
		return comparePush(c, *pushNodes)
	}
	var counts []int
	for size := range strings.SplitSeq(*sizes, ",") {
		count, err := strconv.Atoi(size)
		if err != nil {
			return err
		}
		counts = append(counts, count)
	}
	c, err := newCluster(max(slices.Max(counts), *loudNodes))
	if err != nil {
		return err
	}
	defer c.stop()
	for _, count := range counts {
		if err := compareSpeed(c, count); err != nil {
			return err
		}
	}
	if *loudNodes == 0 {
		return nil
	}
	return measureMemory(c)
}

// compareSpeed takes the tools in turn, so that a busy moment does not fall on one alone.
func compareSpeed(c *cluster, count int) error {
	const command = "echo ok"
	names := []string{"muster", "pdsh", "clush"}
	commands := [][]string{c.muster(count, command), c.pdsh(count, command), c.clush(count, command)}
	costs := make([][]cost, len(names))
	for range *rounds {
		for i := range names {
			spent, err := measure(commands[i], count)
			if err != nil {
				return err
			}
			costs[i] = append(costs[i], spent)
		}
	}
	fmt.Printf("%q on %d endpoints, fan-out %s, %s, median of %d\n", command, count, *fanout, keyExchange, *rounds)
	fmt.Printf("  %-8s %8s %13s %16s %20s\n", "", "wall s", "client CPU s", "muster's speed", "muster's CPU share")
	ours := median(costs[0])
	for i, name := range names {
		theirs := median(costs[i])
		fmt.Printf("  %-8s %8.2f %13.2f %15.2fx %20.3f\n", name, theirs.wall, theirs.cpu, theirs.wall/ours.wall, ours.cpu/theirs.cpu)
	}
	return nil
}

func measureMemory(c *cluster) error {
	const lineLength, headingLines = 100, 3
	lines := *loudBytes / lineLength
	same := fmt.Sprintf("yes %s | head -n %d", strings.Repeat("x", lineLength-1), lines)
	fmt.Printf("%d endpoints printing %d bytes each\n  %-24s %8s %12s\n", *loudNodes, *loudBytes, "", "wall s", "peak RSS MB")
	for _, test := range []struct {
		name    string
		command []string
		lines   int
	}{
		{"muster run", c.muster(*loudNodes, same), *loudNodes * lines},
		{"muster run -b", c.muster(*loudNodes, same, "-b"), lines + headingLines},
		{"muster run, 32 files", append([]string{"prlimit", "--nofile=32"}, c.muster(*loudNodes, same)...), *loudNodes * lines},
	} {
		spent, err := measure(test.command, test.lines)
		if err != nil {
			return err
		}
		fmt.Printf("  %-24s %8.2f %12.0f\n", test.name, spent.wall, spent.megabytes)
	}
	return nil
}

// A cost covers a process and the children that it waited for.
type cost struct{ wall, cpu, megabytes float64 }

func median(costs []cost) cost {
	return slices.SortedFunc(slices.Values(costs), func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })[len(costs)/2]
}

type lineCounter int

func (n *lineCounter) Write(p []byte) (int, error) {
	*n += lineCounter(bytes.Count(p, []byte{'\n'}))
	return len(p), nil
}

// measure runs a command, which counts only if it prints all its lines.
func measure(words []string, wantLines int) (cost, error) {
	var lines lineCounter
	command := exec.Command(words[0], words[1:]...)
	command.Stdout, command.Stderr = &lines, os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return cost{}, fmt.Errorf("%s: %w", words[0], err)
	}
	if int(lines) != wantLines {
		return cost{}, fmt.Errorf("%s printed %d lines of %d", words[0], lines, wantLines)
	}
	state := command.ProcessState
	return cost{
		wall:      time.Since(start).Seconds(),
		cpu:       (state.UserTime() + state.SystemTime()).Seconds(),
		megabytes: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	}, nil
}
