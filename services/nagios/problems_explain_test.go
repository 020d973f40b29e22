package nagios

import (
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"muster/racks"
)

func explainedSite() *racks.Site {
	site := &racks.Site{}
	site.Head.Name, site.Hosts, site.Networks = "head", map[string]netip.Addr{"fs1": {}}, map[string]racks.ExtraNetwork{"data": {}}
	return site
}

func explain(host, service, state, output string) (text string) {
	for _, found := range (Problem{Host: host, Service: service, State: state, Output: output}).Explain(explainedSite(), host == "n1") {
		text += found.Wrong + " " + found.Fix + "\n"
	}
	return text
}

// findInTree gives the groups of each match in the files, whose pattern is relative to the top of the tree.
func findInTree(t *testing.T, files, pattern string) (matches [][]string) {
	t.Helper()
	paths, _ := filepath.Glob("../../" + files)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(string(text), -1) {
			matches = append(matches, match[1:])
		}
	}
	if matches == nil {
		t.Fatalf("%s has nothing like %s", files, pattern)
	}
	return matches
}

// Every service has its expected output, and that lists its checks.
func TestEveryCheckHasRules(t *testing.T) {
	const listed = `(?m)^(?:(?:head|node) monitor |\tservice_description\t)([^:\s]+)`
	for _, match := range slices.Concat(findInTree(t, "*/testdata/render.txtar", listed), findInTree(t, "services/*/testdata/render.txtar", listed)) {
		if check := match[0]; explain("head", check, "critical", "?")+explain("n1", check, "critical", "?") == "" {
			t.Errorf("the check %s has no explanation in problems_rules.go", check)
		}
	}
}

// The messages are read from the checks' source, so that a new or reworded one is noticed.
func TestEveryMessageOfOurChecksHasARule(t *testing.T) {
	variable := regexp.MustCompile(`\$(#|\w+)|%[sdw]`)
	mustKnow := func(host, check, message string) {
		t.Helper()
		problem := Problem{Host: host, Service: check, Output: variable.ReplaceAllString(message, "7")}
		if problem.apply(problem.rules(explainedSite(), host == "n1")) == nil {
			t.Errorf("no rule in problems_rules.go explains %q of the check %q", message, check)
		}
	}
	for _, script := range findInTree(t, "services/*/check_*.sh", `(?s)# usage: check_(\w+)(.*)`) {
		host, check := "n1", script[0]
		if check == "rack" {
			host, check = "rack_1", ""
		}
		for _, message := range regexp.MustCompile(`echo "(.*(?:WARNING|CRITICAL|UNKNOWN).*)"`).FindAllStringSubmatch(script[1], -1) {
			mustKnow(host, check, message[1])
		}
	}
	for _, function := range findInTree(t, "services/health/node/probe", `(?s)\ncheck_(\w+)\(\) \{(.*?)\n\}`) {
		for _, message := range regexp.MustCompile(`fault "(.*?)"`).FindAllStringSubmatch(function[1], -1) {
			// $line is from muster_networks.
			mustKnow("n1", "health", "["+function[0]+"] "+strings.Replace(message[1], "$line", "$network: $said", 1))
		}
	}
	for _, step := range findInTree(t, "services/health/node/*", `(?:echo "trying |pending=')(\[.*)["']`) {
		mustKnow("n1", "health", step[0]+" does not answer")
	}
	for _, verdict := range findInTree(t, "internal/ops/survey/survey.go", `"[1-3] ([A-Z]+ - [^"]*[^" ])"`) {
		mustKnow("n1", "health", verdict[0])
	}
	for check, files := range map[string][]string{"scheduler": {"sge-port/scheduling.go", "sge-port/monitors.go"}, "survey": {"internal/ops/survey/survey.go"}} {
		for _, file := range files {
			for _, message := range findInTree(t, file, `errors\.New\("(.*)"\)`) {
				mustKnow("head", check, "muster: "+message[0]+": it has not finished a run for 2m")
			}
		}
	}
	for _, message := range findInTree(t, "services/bacula/age.go", `"( has no .*?|the last good backup of.*?)"`) {
		mustKnow("head", "backup", "muster: stale: homes"+message[0])
	}
	for _, message := range findInTree(t, "internal/ops/audit/source.go", `"((?:there is no )?VuXML.*?)"`) {
		mustKnow("head", "audit", message[0])
	}
}

func TestExplanations(t *testing.T) {
	for _, c := range [][5]string{
		{"n1", "", "down", "CRITICAL - Host Unreachable (10.5.1.1)", "n1 does not answer a ping: * `muster doctor n1`"},
		{"n1", "", "down", "PING CRITICAL - Packet loss = 100%", "n1 does not answer a ping"},
		{"n1", "", "unreachable", "PING CRITICAL - Packet loss = 100%", "any other node of its rack"},
		{"rack_12", "", "down", "RACK CRITICAL - none of its 40 nodes answers", "No node of rack 12 * @rack12`"},
		{"fs1", "", "down", "CRITICAL - Plugin timed out", "fs1 does not answer a ping. * [hosts]"},
		{"head", "", "down", "CRITICAL - Network Unreachable (10.5.0.1)", "its own address"},
		{"n1", "ping", "warning", "PING WARNING - Packet loss = 50%, RTA = 0.05 ms", "50% of the pings to n1 are lost"},
		{"n1", "ping", "warning", "PING WARNING - Packet loss = 0%, RTA = 612.40 ms", "takes 612 ms"},
		{"n1", "ping", "warning", "PING WARNING - DUPLICATES FOUND! Packet loss = 0%, RTA = 0.40 ms", "answered twice"},
		{"n1", "ping", "critical", "CRITICAL - Could not interpret output from ping command", "cannot run ping"},
		{"n1", "ping-data", "critical", "PING CRITICAL - Packet loss = 100%", "does not answer on the network data"},
		{"n1", "ping-data", "unknown", "check_ping: Invalid hostname/address - n1-data", "the name n1-data"},
		{"n1", "ssh", "critical", "connect to address 10.5.1.1 and port 22: Connection refused", "sshd is not running"},
		{"n1", "ssh", "critical", "connect to address 10.5.1.1 and port 22: No route to host", "does not answer a ping"},
		{"n1", "ssh", "critical", "CRITICAL - Socket timeout after 10 seconds", "does not greet"},
		{"n1", "execd", "critical", "connect to address 10.5.1.1 and port 6445: Connection refused", "execd, is not running on n1 * `kickexecds`"},
		{"n1", "exports", "critical", "CRITICAL - not exported: /a /b. Run service muster_storage start on it", "does not export /a /b, which"},
		{"n1", "health", "unknown", "HEALTH UNKNOWN - no recent survey has this node", "health of n1 is not known * `muster health survey`"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: [memory] has 900 MiB, had 2048 [full] /var is 97% full [full] /tmp is 99% full [mount] /my data does not answer",
			"/var is 97% full. * \n * /tmp is 99% full. * \n * server of /my data does not * \n * has 900 MiB of memory, and used to have 2048. * accept n1"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: [disk] runs in RAM: run `this`", "(run 'this')"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: [check:gpu] has 3 (of 4) [check:ib] down", "check gpu fails (has 3 (of 4)) * \n * check ib fails (down)"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: the check gpu has not ended yet", "until the site's check gpu has run"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: [mca] 51 corrected errors in a day", "has corrected 51 errors"},
		{"n1", "health", "critical", "HEALTH CRITICAL - takes no new jobs: [mca] an uncorrected error on CPU 3: RD", "could not correct (CPU 3: RD)"},
		{"head", "checks", "warning", "0 of 2 results are passes. Failing, but only as a warning: gpu on n[1-2]", "check gpu on n[1-2] fails"},
		{"head", "space", "warning", "DISK WARNING - free space: / 900MiB (4% inode=80%):", "nearly out of space"},
		{"head", "scheduler", "critical", "muster: qconf: exit status 1: error: commlib error: got select error (Connection refused)", "qmaster, does not answer"},
		{"head", "scheduler", "critical", "muster: qmaster does not answer: it is running, but stopped or hung", "SIGCONT"},
		{"head", "survey", "warning", "muster: qmaster does not answer: qhost: exit status 1", "qmaster, does not answer"},
		{"head", "survey", "warning", "3 of 4 nodes are sound. Yet to boot their new image: n[1-2],m1. Faulty: n4", "set to boot: n[1-2],m1. They"},
		{"head", "backup", "warning", "muster: stale: homes has no good backup, the last good backup of head is 50 hours old", "homes has never * \n * head last succeeded 50 hours"},
		{"head", "audit", "warning", "15.1-a has 2 known holes: runs on n1. b is not fully audited: not audited: no record. c has no known hole", "15.1-a has 2 known security holes * \n * image b could not"},
		{"head", "off", "warning", `muster: /etc/muster/nodes.csv:5: "nonsense" is not a MAC address`, "do not load, so the off check cannot run: nodes.csv:5"},
		{"head", "off", "warning", "muster: something new", "could not do its work: something new"},
		{"n1", "ssh", "critical", "something new", "a reason that muster does not know"},
		{"n1", "ssh", "critical", "(Service check timed out after 60.01 seconds)", "did not finish in time"},
		{"n1", "mine", "critical", "(No output on stdout) stderr: execvp(/opt/check_mine, ...) failed. errno is 2: No such file or directory", "cannot start the program"},
		{"n1", "health", "critical", "(No output on stdout) stderr:", "no result"},
	} {
		// A star stands for any text, and each explanation has a line.
		parts := strings.Split(c[4], " * ")
		for i := range parts {
			parts[i] = regexp.QuoteMeta(parts[i])
		}
		got := explain(c[0], c[1], c[2], c[3])
		if !regexp.MustCompile(strings.Join(parts, ".*")).MatchString(got) || strings.Count(got, "\n") != strings.Count(c[4], "\n")+1 {
			t.Errorf("%q is explained as\n%swant %q", c[3], got, c[4])
		}
	}
}

func TestOthersChecksAreNotExplained(t *testing.T) {
	for _, c := range [][2]string{{"n1", "raid"}, {"n1", "ping-mine"}, {"head", "ssh"}, {"printer", ""}, {"printer", "ssh"}, {"fs1", "space"}} {
		if got := explain(c[0], c[1], "critical", "Connection refused"); got != "" {
			t.Errorf("%v: %s", c, got)
		}
	}
}
