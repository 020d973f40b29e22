package sge

import (
	"os"
	"strings"
	"testing"
)

func plainVerify(t *testing.T, parameters string) string {
	t.Helper()
	site := verifierSite()
	site.Queues = nil
	return verify(t, site, parameters+";R y")
}

func TestVerifierNames(t *testing.T) {
	const rule = "REJECT -N: a job's name must not"
	for parameters, want := range map[string]string{
		"CMDNAME dir/job.sh;N job.sh":             "ACCEPT",
		"CMDNAME a,b(1).sh;N a,b(1).sh":           "ACCEPT",
		"CMDNAME my dir/job.sh;N run[2]":          "ACCEPT",
		"CMDNAME NONE":                            "ACCEPT",
		"CMDNAME dir/my job.sh;N my job.sh":       "N my_job.sh;CORRECT",
		"CMDNAME 1.sh;N 1.sh":                     "N job_1.sh;CORRECT",
		"CMDNAME Template;N Template":             "N job_Template;CORRECT",
		"CMDNAME 计算;N 计算":                         "N job;CORRECT",
		"CMDNAME date ;N date ":                   "N date;CORRECT",
		"CMDNAME ls /tmp/":                        "N ls_tmp;CORRECT",
		`CMDNAME echo $(id) *\?;N echo $(id) *\?`: "N echo_id;CORRECT",
		"CMDNAME a\n\nQUIT\nb;N a\n\nQUIT\nb":     "N a_QUIT_b;CORRECT",
		"CLIENT qrsh;CMDNAME ./7z x;N 7z":         "N job_7z;CORRECT",
		"CMDNAME job.sh;N my job":                 rule,
		"CMDNAME job.sh;N 2nd":                    rule,
		"CMDNAME job.sh;N é":                      rule,
		"CMDNAME job.sh;N a@b":                    rule,
		`CMDNAME job.sh;N a\b`:                    rule,
		"CMDNAME job.sh;N a\nb":                   rule,
		"CMDNAME job.sh;N none":                   rule,

		"CMDNAME " + strings.Repeat("a", 300) + ";N " + strings.Repeat("a", 300): "N " + strings.Repeat("a", 64) + ";CORRECT",
	} {
		if got := plainVerify(t, parameters); !strings.HasPrefix(got, want) {
			t.Errorf("%q gives %q, want %q", parameters, got, want)
		}
	}
}

func TestVerifierLineEnds(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ parameters, script, want string }{
		{"CONTEXT client", "#!/bin/sh\r\ntrue\r\n", "(CRLF), first on line 1"},
		{"CONTEXT client", "true\r\n", "(CRLF), first on line 1"},
		{"CONTEXT client", "#!/usr/bin/python3\n#$ -cwd\r\n", "(CRLF), first on line 2"},
		{"CONTEXT client", "#!/bin/bash -l\n# pasted\r\n\ncd work\r\n", "(CRLF), first on line 4"},
		{"CONTEXT client", "#!/bin/sh\rtrue\r", "old Macs (CR)"},
		{"CONTEXT client", "\ufeff#!/bin/sh\r\n", "byte order mark (BOM)"},
		{"CONTEXT client", "\xff\xfe#\x00!\x00", "UTF-16"},
		{"CONTEXT client;b y", "#!/bin/sh\r\n", "(CRLF)"},
		{"CONTEXT client", "#!/bin/sh\n", "ACCEPT"},
		{"CONTEXT client", "", "ACCEPT"},
		{"CONTEXT client", "#!/bin/sh\ncat <<END\ndata\r\nEND\n", "ACCEPT"},
		{"CONTEXT client", "#!/bin/sh\nexit\npayload\r\n", "ACCEPT"},
		{"CONTEXT client", "#!/usr/bin/python3\nprint(1)\r\n", "ACCEPT"},
		{"CONTEXT client;b y", "\x7fELF\r\x01\r\n", "ACCEPT"},
		{"CONTEXT server", "#!/bin/sh\r\n", "ACCEPT"},
	} {
		if err := os.WriteFile("a=b", []byte(c.script), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := plainVerify(t, c.parameters+";CMDNAME ./a=b;N job"); !strings.Contains(got, c.want) {
			t.Errorf("%s, %q gives %q, want %q", c.parameters, c.script, got, c.want)
		}
	}
}

func TestVerifierTranslates(t *testing.T) {
	tools := t.TempDir()
	t.Setenv("PATH", tools+":"+os.Getenv("PATH"))
	for _, c := range []struct{ complexes, parameters, want string }{
		{"", "S /bin/sh", "ENV ADD MUSTER_SHELL_GIVEN yes;CORRECT"},
		{"", "l_hard mem_free=1G;w e", "l_hard mem_free=1G,booked_memory=1G;w n;CORRECT"},
		{"", "l_hard h_vmem=1G;w e", "l_hard h_vmem=1G,booked_memory=1G;CORRECT"},
		{"mem_free mf", "CONTEXT client;l_hard m_mem_free=1G", "l_hard mem_free=1G,booked_memory=1G;CORRECT"},
		{"m_mem_free mfree", "CONTEXT client;l_hard m_mem_free=1G", "ACCEPT"},
	} {
		if err := os.WriteFile(tools+"/qconf", []byte("#!/bin/sh\necho "+c.complexes+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		if got := plainVerify(t, c.parameters); got != c.want {
			t.Errorf("%s gives %q, want %q", c.parameters, got, c.want)
		}
	}
}
