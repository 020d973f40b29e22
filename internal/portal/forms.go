package portal

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"muster/internal/portal/form"
)

// The inputs of the portal's own, beside those of package form.
const (
	nameInput       = "name"
	scriptInput     = "script"
	scriptFileInput = "field-file"
	argumentsInput  = "field-arguments"
)

// scriptFormID names the form for a user's own script.
const scriptFormID = "script"

var scriptForm = &form.Form{
	Title:       "Your own script",
	Description: "Type a script, upload one, or name one that is on the cluster.",
	Fields: []form.Field{
		{Name: "file", Label: "Or a script in a file", Type: form.File, Help: "One on the cluster runs in its own directory. Any other gets a new one."},
		{Name: "arguments", Label: "Arguments", Type: form.Text, Help: "Separated by spaces."},
	},
}

// findForm reads the form's file again, so that an admin's change needs no restart.
func (p *Portal) findForm(id string) (*form.Form, error) {
	if id == scriptFormID {
		return scriptForm, nil
	}
	for _, found := range form.Find(p.Apps, p.Home) {
		if found.ID == id && found.Err != nil {
			return nil, refuse(http.StatusConflict, "the form's file has a fault:\n%s", plainError(found.Err))
		} else if found.ID == id {
			return found.Form, nil
		}
	}
	return nil, refuse(http.StatusNotFound, "there is no form %q", id)
}

func (p *Portal) listForms(w http.ResponseWriter, _ *http.Request) error {
	var list struct {
		Forms  []form.Found
		Faults []string
	}
	for _, found := range append([]form.Found{{ID: scriptFormID, Form: scriptForm}}, form.Find(p.Apps, p.Home)...) {
		if found.Err != nil {
			list.Faults = append(list.Faults, plainError(found.Err))
		} else {
			list.Forms = append(list.Forms, found)
		}
	}
	return p.show(w, http.StatusOK, "forms", page{Title: "New job", Tab: "new", Data: list})
}

// filled is a form with what is in it.
type filled struct {
	ID     string
	Form   *form.Form
	Values form.Values
	Faults form.Faults
	// Files are the earlier uploads, by input. They are in the directory From.
	Files  map[string][]string
	From   string
	Notice string
}

// control is one input, as the template "control" draws it.
type control struct {
	Input, Label, Help, Type string
	Value, Fault             string
	Required                 bool
	Choices                  []option
	Kept                     []string
}

type option struct{ Value, Label string }

// choices starts with none, under the label blank. It includes what was chosen, which the list may have lost since.
func choices(blank, chosen string, values []string) []option {
	options := []option{{"", blank}}
	if chosen != "" && !slices.Contains(values, chosen) {
		values = append(slices.Clone(values), chosen)
	}
	for _, value := range values {
		options = append(options, option{value, value})
	}
	return options
}

func (f filled) fieldControls() (controls []control) {
	if f.Form == scriptForm {
		controls = append(controls, control{Input: scriptInput, Label: "Script", Type: form.Lines, Help: "Lines that start with #$ are options of qsub."})
	}
	for _, field := range f.Form.Fields {
		controls = append(controls, control{
			Input: field.Input(), Label: field.Label, Help: field.Help, Type: field.Type, Required: field.Required,
			Choices: choices(map[bool]string{true: "Choose one", false: "None"}[field.Required], f.Values[field.Input()], field.Choices),
		})
	}
	return append(controls, control{Input: inputsInput, Label: "Input files", Type: "files", Help: "They go into the directory in which the job runs."})
}

func (p *Portal) jobControls(ctx context.Context, f filled) []control {
	controls := []control{
		{Input: form.Time, Label: "Time", Type: form.Text, Help: "Such as 30m, 2h or 1d. It is killed after that."},
		{Input: form.Memory, Label: "Memory for each core", Type: form.Text, Help: "Such as 500M or 2G. The job cannot use more."},
	}
	if f.Form.Job.Parallel != "none" {
		controls = append(controls, control{Input: form.Cores, Label: "Cores", Type: form.Integer})
	}
	if f.Form == scriptForm {
		controls = append(controls, control{Input: form.Parallel, Label: "Where the cores are", Type: form.Choice,
			Choices: []option{{"", "On one node"}, {"mpi", "On any nodes, for MPI"}}})
	}
	controls = append(controls, control{Input: form.Queue, Label: "Queue", Type: form.Choice, Choices: choices("Any", f.Values[form.Queue], p.names(ctx, "qconf", "-sql"))})
	if options := choices("Your default", f.Values[form.Project], p.projects(ctx)); len(options) > 1 {
		controls = append(controls, control{Input: form.Project, Label: "Project", Type: form.Choice, Choices: options})
	}
	return append(controls, control{Input: nameInput, Label: "Job name", Type: form.Text})
}

// names gives none if the command fails, as qconf does for an empty list. If qmaster is down, qsub will say so.
func (p *Portal) names(ctx context.Context, argv ...string) []string {
	out, err := p.cell.Run(ctx, argv...)
	if err != nil {
		return nil
	}
	return strings.Fields(out)
}

// projects puts the user's own first. The others stay, since a project that the admin made with qconf has no Unix group.
func (p *Portal) projects(ctx context.Context) []string {
	all, groups := p.names(ctx, "qconf", "-sprjl"), p.names(ctx, "id", "-Gn", p.User)
	rank := func(project string) int { return map[bool]int{false: 1}[slices.Contains(groups, project)] }
	slices.SortStableFunc(all, func(a, b string) int { return rank(a) - rank(b) })
	return all
}

func (p *Portal) showFilled(w http.ResponseWriter, request *http.Request, f filled) error {
	shown := struct {
		filled
		Fields, Job, Faulty []control
		IsScript            bool
		Nonce               string
		Limit               int64
	}{filled: f, Fields: f.fieldControls(), Job: p.jobControls(request.Context(), f), IsScript: f.Form == scriptForm, Nonce: rand.Text(), Limit: p.UploadLimit}
	placed := map[string]bool{}
	for _, controls := range [][]control{shown.Fields, shown.Job} {
		for i := range controls {
			c := &controls[i]
			c.Value, c.Fault, c.Kept, placed[c.Input] = f.Values[c.Input], f.Faults[c.Input], f.Files[c.Input], true
			if c.Fault != "" {
				shown.Faulty = append(shown.Faulty, *c)
			}
		}
	}
	for input, fault := range f.Faults {
		if !placed[input] {
			shown.Faulty = append(shown.Faulty, control{Fault: fault})
		}
	}
	status, title := http.StatusOK, f.Form.Title
	if len(f.Faults) > 0 {
		status, title = http.StatusUnprocessableEntity, "Not submitted: "+title
	}
	return p.show(w, status, "form", page{Title: title, Tab: "new", Data: shown})
}

func formID(request *http.Request) string {
	return cmp.Or(request.URL.Query().Get("form"), scriptFormID)
}

func (p *Portal) showForm(w http.ResponseWriter, request *http.Request) error {
	found, err := p.findForm(formID(request))
	if err != nil {
		return err
	}
	values := found.Defaults()
	if found == scriptForm {
		values[scriptFileInput] = p.short(request.URL.Query().Get("script"))
	}
	return p.showFilled(w, request, filled{ID: formID(request), Form: found, Values: values})
}
