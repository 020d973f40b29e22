package portal

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"muster/internal/portal/form"
	sge "muster/sge-port"
)

var notInName = regexp.MustCompile(`[^A-Za-z0-9_.+-]+`)

// validName makes a name that suits both Grid Engine and a directory.
func validName(name string) string {
	name = strings.Trim(notInName.ReplaceAllString(name, "_"), "_")
	if name == "" || name[0] < 'A' || slices.Contains([]string{"NONE", "ALL", "TEMPLATE"}, strings.ToUpper(name)) {
		name = strings.TrimSuffix("job_"+name, "_")
	}
	return name[:min(len(name), 60)]
}

var exitStatus = regexp.MustCompile(`^sh: exit status [0-9]+: |Unable to run job: |\s*Exiting\.$`)

// qsub runs in the job's directory, as it would for the user. What follows the script is the script's, not qsub's.
func (p *Portal) qsub(ctx context.Context, job plan) (int, error) {
	script := job.script
	if !filepath.IsAbs(script) {
		script = filepath.Join(job.dir, script)
	}
	// With -b y in the script or a defaults file, a shell would read the arguments.
	out, err := p.cell.Run(ctx, slices.Concat([]string{"sh", "-c", `cd "$0" && exec qsub -terse -b n "$@"`, job.dir}, job.options, []string{script}, job.arguments)...)
	if err != nil {
		return 0, fmt.Errorf("the scheduler did not take the job: %s", exitStatus.ReplaceAllString(err.Error(), ""))
	}
	for line := range strings.Lines(out) {
		if id := sge.JobNumber(strings.TrimSpace(line)); id > 0 {
			return id, nil
		}
	}
	return 0, fmt.Errorf("qsub made no job, and said: %.500s", strings.TrimSpace(out))
}

// blame finds the input that qsub's refusal is about. What the user left empty can only have come from the script.
// It is empty for a refusal that is about no input.
func blame(message string, job plan, values form.Values) string {
	for _, cause := range []struct{ words, input string }{
		{"qmaster|commlib|is locked", ""}, {"project", form.Project}, {"queue", form.Queue}, {"parallel environment|slots", form.Cores},
		{"h_rt", form.Time}, {"h_vmem|booked_memory", form.Memory}, {"name", nameInput},
	} {
		if !regexp.MustCompile(`(?i)\b(` + cause.words + `)\b`).MatchString(message) {
			continue
		}
		if cause.input == "" || values[cause.input] != "" || strings.Contains(message, "no project was supplied") {
			return cause.input
		}
	}
	return job.scriptInput
}
