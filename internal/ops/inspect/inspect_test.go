package inspect

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"muster/internal/state/poweroff"
	"muster/racks"
)

// server is written in the formats of FreeBSD's tools, with what the lab's machines lack.
const server = `hw.model=AMD EPYC 7543 32-Core Processor                
hw.ncpu=64
kern.smp.cores=32
hw.physmem=274682871808
smbios.bios.reldate="03/11/2025"
smbios.bios.version="2.4"
smbios.planar.maker="Acme"
smbios.planar.product="H12"
smbios.planar.serial="B77 "
smbios.system.maker="To Be Filled By O.E.M."
smbios.system.product="To Be Filled By O.E.M."
smbios.system.serial="0123456789"
== disks
Geom name: nda0
   Mediasize: 960197124096 (894G)
   descr: Flash: 960
   ident: F1
Geom name: cd0
   Mediasize: 700000000 (668M)
Geom name: da0
   Mediasize: 0 (0B)
Geom name: ada0
   Mediasize: 960197124096 (894G)
   descr: (null)
   ident: (null)
== links
igb0: flags=1008843<UP,BROADCAST> metric 0 mtu 1500
	media: Ethernet autoselect (100baseTX <half-duplex>)
	status: active
igb1: flags=8802<BROADCAST> metric 0 mtu 1500
	media: Ethernet 1000baseT <full-duplex>
	status: no carrier
mce0: flags=1008843<UP,BROADCAST> metric 0 mtu 9000
	media: Ethernet 25GBase-CR <full-duplex,rxpause,txpause>
	status: active
data: flags=1008843<UP,BROADCAST> metric 0 mtu 9000
	groups: vlan
	media: Ethernet autoselect (25GBase-CR <full-duplex>)
	status: active
lo0: flags=1008049<UP,LOOPBACK> metric 0 mtu 16384
	groups: lo
`

func TestParse(t *testing.T) {
	got, err := parse(server)
	want := &Hardware{
		CPU: "AMD EPYC 7543 32-Core Processor", Cores: 32, Threads: 64, MemoryMiB: 261958, Model: "Acme H12", Serial: "B77", Firmware: "2.4", FirmwareDate: "2025-03-11",
		Disks: []Disk{{"ada0", 960197124096, "", ""}, {"nda0", 960197124096, "Flash: 960", "F1"}}, Links: []Link{{"igb0", 100, true}, {"mce0", 25000, false}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n%+v", err, got)
	}
	for end := range server {
		if _, err := parse(server[:end]); (err == nil) != (end > strings.Index(server, "hw.physmem=274682")+len("hw.physmem=274682")) {
			t.Errorf("cut after %q: %v", server[:end], err)
		}
	}
}

func TestCompare(t *testing.T) {
	const (
		sound      = ""
		lessMemory = "274682871808>240323133440"
		otherModel = "H12>H13;cores=32>cores=96"
	)
	// Each node is the server, with OLD>NEW replaced. A star puts it in another group.
	for _, c := range []struct {
		name  string
		nodes []string
		want  string
	}{
		{"serials, names and a little memory", []string{sound, "B77>B78;F1>F2;mce0>ix0;nda0>nda1", "274682871808>274000000000"}, ""},
		{"a missing module", []string{sound, lessMemory, sound}, "n2 memory: 223.8 GiB, against 255.8 GiB on n[1,3]\n"},
		{"the commonest is right, though it has less", []string{sound, lessMemory, lessMemory}, "n1 memory: 255.8 GiB, against 223.8 GiB on n[2-3]\n"},
		{"of two, the one with less", []string{lessMemory + ";ncpu=64>ncpu=128", sound}, "n1 memory: 223.8 GiB, against 255.8 GiB on n2\nn2 threads: 64, against 128 on n1\n"},
		{"of two, the older firmware", []string{`"2.4">"9";2025>2019`, sound}, "n1 firmware: 9 (2019-03-11), against 2.4 (2025-03-11) on n2\n"},
		{"a slow link and a lost disk", []string{sound, "25GBase-CR>1000baseT;ada0>cd1"},
			"n2 disks: 960 GB, against 2 x 960 GB on n1\nn2 links: 1G + 100M half duplex, against 25G + 100M half duplex on n1\n"},
		{"two models", []string{sound, sound, sound, otherModel, otherModel + ";" + lessMemory}, "n5 memory: 223.8 GiB, against 255.8 GiB on n4\n"},
		{"a lone model", []string{otherModel, sound, sound}, "n1 model: Acme H13, against Acme H12 on n[2-3]\n"},
		{"another group", []string{sound, sound, "*" + lessMemory}, "n3 alone\n"},
	} {
		var nodes []*Node
		for i, changes := range c.nodes {
			changes, apart := strings.CutPrefix(changes, "*")
			hardware, err := parse(strings.NewReplacer(strings.FieldsFunc(changes, func(r rune) bool { return r == '>' || r == ';' })...).Replace(server))
			if err != nil {
				t.Fatal(err)
			}
			nodes = append(nodes, &Node{Name: fmt.Sprint("n", i+1), Hardware: hardware, group: fmt.Sprint(apart)})
		}
		compare(nodes)
		got := ""
		for _, node := range nodes {
			if !node.Compared {
				got += node.Name + " alone\n"
			}
			for _, difference := range node.Differences {
				got += fmt.Sprintln(node.Name, difference)
			}
		}
		if got != c.want {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
}

func TestPeers(t *testing.T) {
	var all []*racks.Node
	for i := range 34 {
		all = append(all, &racks.Node{Name: fmt.Sprint("n", i), Groups: []string{"ib", "epyc"}})
	}
	all[0].Groups = []string{"epyc", "ib"}
	all = append(all, &racks.Node{Name: "other", Groups: []string{"ib"}})
	if got := racks.Fold(peers(all, all[:1], "groups", poweroff.Marks{"n1": {}})); got != "n[2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32]" {
		t.Error(got)
	}
}
