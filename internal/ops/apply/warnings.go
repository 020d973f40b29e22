package apply

import "fmt"

// warn tells the admin of what is neither a change nor a failure. A dry run's output is a difference, and has none of it.
func (r *run) warn(warnings []string) {
	if r.Changes == nil || r.DryRun {
		return
	}
	for _, warning := range warnings {
		_, _ = fmt.Fprintf(r.Changes, "warning: %s\n", warning)
	}
}
