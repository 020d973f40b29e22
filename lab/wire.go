package lab

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"muster/racks"
)

const (
	// outletsEach is what powerman's simulator has.
	outletsEach = 16
	// firstController is the third byte of the controllers' addresses. The BMCs' follow it.
	firstController = 248
)

// CanWire says why this machine cannot simulate BMCs and controllers, if it cannot.
func CanWire() error {
	for _, program := range []string{"ipmi_sim", "ipmitool", "socat", "conserver", "console", "vpcd"} {
		if _, err := exec.LookPath(program); err != nil {
			return errors.New("power and consoles in the lab need these Debian packages: openipmi ipmitool socat conserver-server conserver-client powerman")
		}
	}
	return nil
}

func (l Lab) headCanWire() bool {
	return !l.hasFreeBSDHead() || l.hasPackage("ipmitool") && l.hasPackage("conserver-com")
}

// machineOf is a node of the site that the lab has a machine for.
type machineOf struct{ node, id string }

func (l Lab) machinesOf(ctx context.Context, sets []string) (machines []machineOf, err error) {
	text, err := l.muster(ctx, append([]string{"nodes", "--csv"}, sets...)...)
	if err != nil {
		return nil, err
	}
	table, err := racks.ReadTable("the lab's nodes", text)
	if err != nil {
		return nil, err
	}
	for _, row := range table.Rows {
		mac, _ := racks.ParseMAC(row.Cells[slices.Index(table.Columns, "mac")])
		if name := row.Cells[slices.Index(table.Columns, "name")]; l.has("machines", MachineID(mac)) {
			machines = append(machines, machineOf{name, MachineID(mac)})
		} else if len(sets) > 0 {
			return nil, fmt.Errorf("the lab has no machine for %s: run `muster lab plug %s`", name, mac)
		}
	}
	return machines, nil
}

// number gives a machine's place in the order of wiring, from which its BMC's address and its outlet follow.
func (l Lab) number(id string) (int, error) {
	list, _ := os.ReadFile(l.path("wired"))
	ids := strings.Fields(string(list))
	if i := slices.Index(ids, id); i >= 0 {
		return i, nil
	}
	return len(ids), os.WriteFile(l.path("wired"), fmt.Appendln(list, id), 0o644)
}

// Wire gives the nodes of the sets, or all, a BMC with a serial console. With outlets it plugs
// them into a power controller instead. It then tells the site, as an admin would.
func (l Lab) Wire(ctx context.Context, outlets bool, sets ...string) error {
	if err := CanWire(); err != nil {
		return err
	}
	if !l.headCanWire() {
		return errors.New("power and consoles on a FreeBSD head need the packages ipmitool and conserver-com: run make packages")
	}
	machines, err := l.machinesOf(ctx, sets)
	if err != nil || len(machines) == 0 {
		return err
	}
	var outer, head strings.Builder
	if !l.has("bmc-password") {
		password := rand.Text()[:16]
		if err := os.WriteFile(l.path("bmc-password"), []byte(password), 0o600); err != nil {
			return err
		}
		// Left to choose, ipmitool spends 10 s asking ipmi_sim for its ciphers.
		head.WriteString(`grep -q '^\[power\]' $site || printf '\n[power]\n' >>$site
text=$(awk '!/^cipher/; /^\[power\]/ { print "cipher = 3" }' $site); printf '%s\n' "$text" >$site
echo ` + password + ` | muster power password --no-apply
`)
	}
	for _, machine := range machines {
		n, err := l.number(machine.id)
		if err != nil {
			return err
		}
		if outlets {
			name, address := fmt.Sprint("pdu", n/outletsEach+1), fmt.Sprintf("10.5.%d.%d", firstController, n/outletsEach+1)
			fmt.Fprintf(&outer, "[ -d controllers/%s ] || serve %s 7001 'controller %[1]s'\n", name, address)
			fmt.Fprintf(&outer, "mkdir -p controllers/%s; echo %s >controllers/%[1]s/%[3]d\n", name, machine.id, n%outletsEach)
			fmt.Fprintf(&head, `grep -qF '[controllers.%s]' $site || printf '\n[controllers.%[1]s]\nmodel = "vpc"\naddress = "%s:7001"\n' >>$site`+"\n", name, address)
			fmt.Fprintf(&head, "muster node set --no-apply %s bmc= outlet=%s:%d\n", machine.node, name, n%outletsEach)
		} else {
			address := fmt.Sprintf("10.5.%d.%d", firstController+1+n/250, n%250+1)
			fmt.Fprintf(&outer, "bmc start %s %s\n", machine.id, address)
			fmt.Fprintf(&head, "muster node set --no-apply %s bmc=%s\n", machine.node, address)
		}
	}
	return errors.Join(script(l.InOuter(ctx, "sh", "-e"), "cd /run/lab\n"+outer.String()),
		script(l.OnHead(ctx, "root", "sh", "-e"), "site="+l.HeadPlatform().SiteDir+"/cluster.toml\n"+head.String()+"muster apply\n"))
}

func script(shell *exec.Cmd, text string) error {
	shell.Stdin = strings.NewReader(text)
	_, err := output(shell)
	return err
}

// Hang makes the next boots of the set's machines stop after the given stages, one for each boot.
func (l Lab) Hang(ctx context.Context, set string, stages ...string) error {
	known := []string{"power", "dhcp", "loader", "ssh"}
	if l.has("qemu") {
		known = known[:1]
	}
	for _, stage := range stages {
		if !slices.Contains(known, stage) {
			return fmt.Errorf("this lab's machines can hang after %s, not %q", strings.Join(known, ", "), stage)
		}
	}
	machines, err := l.machinesOf(ctx, []string{set})
	for _, machine := range machines {
		_, fault := output(l.InOuter(ctx, append([]string{"machine", "hang", machine.id}, stages...)...))
		err = errors.Join(err, fault)
	}
	return err
}
