package mail

import (
	"context"
	"fmt"
	"mime"

	"muster/internal/command"
	"muster/racks"
)

// Send mails an account of the head, or a plain address, by the head's own mailer.
func Send(ctx context.Context, site *racks.Site, to, subject, body string) error {
	message := fmt.Sprintf("To: %s\nSubject: %s\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n%s\n",
		to, mime.QEncoding.Encode("utf-8", fmt.Sprintf("%s: %.150s", site.Name, subject)), body)
	if _, err := command.Feed(ctx, message, "/usr/sbin/sendmail", "-oi", "--", to); err != nil {
		return fmt.Errorf("cannot mail %s: %w", to, err)
	}
	return nil
}
