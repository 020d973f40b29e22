// Command storm is the load of ../../boot-storm.sh, on the switch of the lab that $MUSTER_LAB names.
//
//	storm record FILE ADDRESS COMMAND...     records that node's calls while the command boots it
//	storm replay FILE LOADER SECONDS <NODES  replays them from each line's MAC and address, for at most that long
package main

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"maps"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"muster/dhcp-tftp/storm"
	"muster/lab"
)

func main() {
	log.SetFlags(0)
	jobs := map[string]func(*storm.Switch, string, []string) error{"record": record, "replay": replay}
	if len(os.Args) < 5 || jobs[os.Args[1]] == nil || os.Getenv("MUSTER_LAB") == "" {
		log.Fatal("usage: MUSTER_LAB=DIR storm record FILE ADDRESS COMMAND... | replay FILE LOADER SECONDS")
	}
	network, err := storm.Open(lab.Lab{Dir: os.Getenv("MUSTER_LAB")}.OuterNetwork())
	if err == nil {
		err = jobs[os.Args[1]](network, os.Args[2], os.Args[3:])
	}
	if err != nil {
		log.Fatal(err)
	}
}

// record prints the boot's megabytes, and the loader's and the kernel's calls.
func record(network *storm.Switch, name string, args []string) error {
	node, err := netip.ParseAddr(args[0])
	if err != nil {
		return err
	}
	command := exec.Command(args[1], args[2:]...)
	command.Stderr = os.Stderr
	boot, err := network.Record(node, command.Run)
	if err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	fmt.Printf("%.1f %d %d\n", float64(boot.Bytes)/1e6, boot.LoaderCalls(), len(boot.Calls)-boot.LoaderCalls())
	return errors.Join(gob.NewEncoder(file).Encode(boot), file.Close())
}

// replay prints how many nodes booted, its own CPU time, and for each stage, when the last node ended it and how many requests were sent again.
func replay(network *storm.Switch, name string, args []string) error {
	var boot storm.Boot
	file, err := os.Open(name)
	if err == nil {
		err = errors.Join(gob.NewDecoder(file).Decode(&boot), file.Close())
	}
	loader, errLoader := os.ReadFile(args[0])
	limit, errLimit := time.ParseDuration(args[1] + "s")
	nodes, errNodes := readNodes()
	if err := errors.Join(err, errLoader, errLimit, errNodes); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	outcomes, err := network.Replay(ctx, boot, loader, nodes)
	if err != nil {
		return err
	}

	total, booted, failures := storm.Total(outcomes), len(nodes), map[string]int{}
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			booted--
			failures[outcome.Err.Error()]++
		}
	}
	for _, failure := range slices.Sorted(maps.Keys(failures)) {
		log.Printf("%d nodes: %s", failures[failure], failure)
	}
	var usage syscall.Rusage
	err = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	fmt.Printf("%d %.1f", booted, time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds())
	for stage := range storm.Stages {
		fmt.Printf(" %.1f %d", total.Ended[stage].Seconds(), total.Repeats[stage])
	}
	fmt.Println()
	return err
}

func readNodes() (nodes []storm.Node, _ error) {
	for {
		var macText, addressText string
		if _, err := fmt.Scan(&macText, &addressText); err != nil && len(nodes) == 0 {
			return nil, fmt.Errorf("no nodes on standard input: %w", err)
		} else if err != nil {
			return nodes, nil
		}
		mac, errMAC := net.ParseMAC(macText)
		address, err := netip.ParseAddr(addressText)
		if err := errors.Join(errMAC, err); err != nil {
			return nil, err
		}
		nodes = append(nodes, storm.Node{MAC: mac, Address: address})
	}
}
