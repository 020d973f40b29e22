package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"muster/internal/fanout/sshtest"
)

// keyExchange is the only one that the server offers, so every client uses it.
const keyExchange = "curve25519-sha256"

// dir is in the namespace's own /run, so nothing outlives the benchmark.
const dir = "/run/bench"

// A cluster is the server, with a muster site and an ssh_config that both describe its endpoints.
type cluster struct {
	server    *sshtest.Server
	addresses []string
}

func newCluster(size int) (*cluster, error) {
	setup := exec.Command("sh", "-ec", `mkdir "$1"; ip route add local 10.5.0.0/16 dev lo
		bin/muster --site "$1/site" init --name bench --network 10.5.0.0/16 --head 10.5.0.1`, "sh", dir)
	if output, err := setup.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	server, err := sshtest.Start(dir, 22, "KexAlgorithms "+keyExchange)
	if err != nil {
		return nil, err
	}
	c := &cluster{server: server}
	nodes, knownHosts := []byte("name,mac,ip\n"), []byte{}
	for i := range size {
		address := fmt.Sprintf("10.5.%d.%d", 1+i/250, 1+i%250)
		c.addresses = append(c.addresses, address)
		nodes = fmt.Appendf(nodes, "n%d,0200%08x,%s\n", i+1, i+1, address)
		knownHosts = fmt.Appendf(knownHosts, "n%d,%s %s\n", i+1, address, server.HostKey)
	}
	sshConfig := fmt.Appendf(nil, "IdentityFile %s\nIdentitiesOnly yes\nUserKnownHostsFile %s\nStrictHostKeyChecking yes\n"+
		"UpdateHostKeys no\nBatchMode yes\nCiphers aes128-gcm@openssh.com\n", server.KeyFile, server.KnownHostsFile)
	return c, errors.Join(
		os.WriteFile(dir+"/site/nodes.csv", nodes, 0o600),
		os.WriteFile(server.KnownHostsFile, knownHosts, 0o600),
		os.WriteFile(dir+"/ssh_config", sshConfig, 0o600),
		os.Setenv("PDSH_SSH_ARGS_APPEND", "-F "+dir+"/ssh_config"),
	)
}

func (c *cluster) stop() { c.server.Stop() }

func (c *cluster) muster(count int, command string, flags ...string) []string {
	return append([]string{
		"bin/muster", "--site", dir + "/site", "run", "-f", *fanout, "-i", c.server.KeyFile,
		"--known-hosts", c.server.KnownHostsFile, "-c", command, fmt.Sprintf("n[1-%d]", count),
	}, flags...)
}

// The peers get addresses, so that like muster they look up no name.
func (c *cluster) hosts(count int) string { return strings.Join(c.addresses[:count], ",") }

func (c *cluster) pdsh(count int, command string) []string {
	return []string{"pdsh", "-S", "-R", "ssh", "-f", *fanout, "-w", c.hosts(count), command}
}

func (c *cluster) clush(count int, command string) []string {
	return []string{"clush", "-S", "-n", "-f", *fanout, "-o", "-F " + dir + "/ssh_config", "-w", c.hosts(count), command}
}
