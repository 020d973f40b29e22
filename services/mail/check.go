package mail

import (
	"context"
	"fmt"
	"net/smtp"
	"time"

	"muster/internal/service"
	"muster/racks"
)

// mailCommand is what Grid Engine and Nagios run.
const mailCommand = "/usr/bin/mail"

func check(ctx context.Context, site *racks.Site) service.Finding {
	port, fix := uint16(Port), service.Reapply
	if hasOtherServer(site) {
		port, fix = smtpPort, fmt.Sprintf("set services.mail = true and apply; have your server listen on %s:%d, relay for %s, and take the names in %s as its own",
			site.Network.Head, smtpPort, site.Network.CIDR, site.Platform.MailServer.Nodes)
		if site.Services.Mail == nil {
			return service.Warn("nodes send no mail, since the head has a mail server that muster does not set up", fix)
		}
	} else if err := service.CheckInstalled(site, site.Platform.MailServer.Program); err != nil {
		return service.Warn("nodes send no mail", err.Error()+", then `muster apply`; or set services.mail = false")
	}
	if err := acceptsMail(ctx, site, port); err != nil {
		return service.Warn(fmt.Errorf("the head does not take the nodes' mail: %w", err), fix)
	}
	if err := service.CheckInstalled(site, mailCommand); err != nil {
		return service.Warn("Nagios and qmaster cannot send mail", err.Error())
	}
	return service.Pass("the head takes the nodes' mail on port %d", port)
}

// acceptsMail goes as far as the recipient, and sends nothing.
func acceptsMail(ctx context.Context, site *racks.Site, port uint16) error {
	connection, err := service.Dial(ctx, site.Network.Head, port)
	if err != nil {
		return err
	}
	defer func() { _ = connection.Close() }()
	_ = connection.SetDeadline(time.Now().Add(20 * time.Second))
	client, err := smtp.NewClient(connection, site.Head.Name)
	if err != nil {
		return err
	}
	defer func() { _ = client.Quit() }()
	root := "root@" + site.Head.Name + "." + site.Network.Domain
	if err := client.Mail(root); err != nil {
		return err
	}
	return client.Rcpt(root)
}
