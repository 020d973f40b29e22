package portal

import (
	"context"
	"time"

	"muster/internal/state/windows"
)

// noticesTimeout keeps a hung qmaster from holding up a page that does not need it.
const noticesTimeout = 2 * time.Second

// maintenance gives the windows for the pages of jobs. Those say themselves when qmaster does not answer.
func (p *Portal) maintenance(tab string) []windows.Notice {
	if tab != "jobs" && tab != "new" {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), noticesTimeout)
	defer cancel()
	notices, _ := p.cell.Notices(ctx)
	return notices
}
