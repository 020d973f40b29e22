package mail

import (
	"context"
	_ "embed"
	"fmt"
	"net/netip"
	"os"
	"strings"

	"muster/internal/command"
	"muster/internal/platform"
	"muster/internal/service"
	"muster/racks"
)

const (
	// Port leaves 25 to the system's own server. It is reserved, so that no user of the head can listen there.
	Port     = 26
	smtpPort = 25

	// systemMailer is the head's own way to send mail, whichever server provides it.
	systemMailer = "/usr/sbin/sendmail"
	spool        = "/var/spool/muster-mail"

	// nodeConfig has dma send all mail to the head, that for local names too.
	nodeConfig = "SMARTHOST %s\nPORT %d\nNULLCLIENT\n"
)

var (
	//go:embed sendmail.cf.tmpl
	sendmailConfig string
	//go:embed rc.tmpl
	rcScript string
	//go:embed exim.conf.tmpl
	eximConfig string
	//go:embed unit.tmpl
	unit string
	//go:embed mail.sh
	nodeHook []byte
)

// hasOtherServer says whether the head has a server such as Postfix in place of the one that muster can run.
func hasOtherServer(site *racks.Site) bool {
	return service.CheckInstalled(site, site.Platform.MailServer.Program) != nil && command.Exists(systemMailer)
}

// render is a server that only turns USER@NODE into USER, and hands each message to systemMailer.
// Aliases, mailboxes and the way out thus stay the admin's.
func render(site *racks.Site) (service.Service, error) {
	server := site.Platform.MailServer
	if !service.IsOn(site, site.Services.Mail, server.Program) {
		return service.RemoveInstance(site, server), nil
	} else if hasOtherServer(site) {
		names := service.File{Path: server.Nodes, Data: hostNames(site)}
		server.Nodes = "" // the admin's server reads it now
		rendered := service.RemoveInstance(site, server)
		rendered.Files, rendered.NodeFiles = []service.File{names}, nodeFiles(site, smtpPort)
		return rendered, nil
	}
	data := struct {
		*racks.Site
		Server        platform.Instance
		Port          int
		Spool, Mailer string
		Prefixes      []string
	}{site, server, Port, spool, systemMailer, octetPrefixes(site.Network.CIDR)}
	rendered := service.Service{
		Daemons:   []string{server.Name},
		Alive:     service.Listening(site.Network.Head, Port),
		NodeFiles: nodeFiles(site, Port),
	}
	if site.Platform.Name == "freebsd" {
		rendered.Files = []service.File{
			{Path: server.Nodes, Data: hostNames(site), OnChange: service.Restart},
			{Path: server.Config, Data: service.RenderConfig(sendmailConfig, data), OnChange: service.Restart},
			{Path: server.InitFile, Data: service.Render("#!/bin/sh\n"+service.Banner+rcScript, data), Mode: 0o755, OnChange: service.Restart},
		}
		rendered.Check = func(context.Context, func(string) string) error { return service.CheckInstalled(site, server.Program) }
		rendered.Prepare = func(context.Context) error { return os.MkdirAll(spool, 0o700) }
		return rendered, nil
	}
	rendered.Files = []service.File{
		{Path: server.Nodes, Data: hostNames(site)}, // read for each message
		{Path: server.Config, Data: service.RenderConfig(eximConfig, data), OnChange: service.Restart},
		{Path: server.InitFile, Data: service.RenderConfig(unit, data), OnChange: service.Restart},
	}
	rendered.Check = func(ctx context.Context, staged func(string) string) error {
		_, err := command.Run(ctx, server.Program, "-C", staged(server.Config), "-bV")
		return err
	}
	rendered.Prepare = func(context.Context) error {
		if err := os.MkdirAll(spool, 0o700); err != nil {
			return err
		}
		return service.GiveTo("Debian-exim", spool)
	}
	return rendered, nil
}

func nodeFiles(site *racks.Site, port int) []service.File {
	return []service.File{
		{Path: "/etc/muster/dma.conf", Data: fmt.Appendf([]byte(service.Banner), nodeConfig, site.Network.Head, port)},
		{Path: "/etc/muster/configure.d/mail.sh", Data: nodeHook},
	}
}

// hostNames lists what may follow the @ of a user of the cluster. Grid Engine writes to the host that a job came from.
func hostNames(site *racks.Site) []byte {
	text, domain := []byte(service.Banner), strings.ToLower(site.Network.Domain)
	add := func(name string) { text = fmt.Appendf(text, "%s\n%[1]s.%s\n", strings.ToLower(name), domain) }
	add(site.Head.Name)
	for _, node := range site.Nodes {
		add(node.Name)
	}
	return text
}

// octetPrefixes spells a network in whole octets, which are all that sendmail's rules can match: 10.4.0.0/15 is 10.4 and 10.5.
func octetPrefixes(network netip.Prefix) (prefixes []string) {
	octets, first := max(1, (network.Bits()+7)/8), network.Masked().Addr().As4()
	for i := range 1 << (octets*8 - network.Bits()) {
		address := first
		address[octets-1] += byte(i)
		prefixes = append(prefixes, strings.Join(strings.Split(netip.AddrFrom4(address).String(), ".")[:octets], "."))
	}
	return prefixes
}
