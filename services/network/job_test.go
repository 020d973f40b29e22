package network

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAJobIsToldItsMPINetwork(t *testing.T) {
	const onBoot = "MUSTER_MPI_CIDR=10.5.0.0/16 OMPI_MCA_btl_tcp_if_include=10.5.0.0/16 OMPI_MCA_oob_tcp_if_include=10.5.0.0/16"
	const onData = "MUSTER_MPI_CIDR=10.7.0.0/16 OMPI_MCA_btl_tcp_if_include=10.7.0.0/16 OMPI_MCA_oob_tcp_if_include=10.5.0.0/16 HYDRA_IFACE=data"
	for _, job := range []struct{ name, hosts, environment, want string }{
		{"all nodes are on data", "n1.cluster n2", "A=\\b", "A=\\b " + onData},
		{"one is not", "n1 n3", "A=b", "A=b " + onBoot},
		{"the user names a card", "n1", "HYDRA_IFACE=ix0", "HYDRA_IFACE=ix0"},
		{"the user leaves one out", "n1", "OMPI_MCA_oob_tcp_if_exclude=lo0", "OMPI_MCA_oob_tcp_if_exclude=lo0"},
		{"another job's choice is handed on", "n3", "MUSTER_MPI_CIDR=10.7.0.0/16 HYDRA_IFACE=data", "MUSTER_MPI_CIDR=10.7.0.0/16 " + onBoot},
		{"a task of a parallel job", "", "A=b", "A=b"},
	} {
		dir, hostfile := t.TempDir(), ""
		for _, host := range strings.Fields(job.hosts) {
			hostfile += host + " 2 all.q@" + host + " UNDEFINED\n"
		}
		for name, content := range map[string]string{"pe_hostfile": hostfile, "environment": strings.ReplaceAll(job.environment, " ", "\n") + "\n"} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		const site = `boot_cidr=10.5.0.0/16 mpi_networks='backup=10.6.0.0/16 data=10.7.0.0/16'
			getent() { shift; for name; do case $name in n[12]-data) ;; *) return 2 ;; esac; done; }
		`
		cmd := exec.Command("sh", "-c", site+strings.ReplaceAll(string(jobScript), "/usr/bin/getent", "getent")+"cat environment")
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != job.want {
			t.Errorf("%s: got %q, %v; want %q", job.name, got, err, job.want)
		}
	}
}
