package nodeconf

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"al.essio.dev/pkg/shellescape"

	"muster/racks"
)

// The limits on what templates give, for all nodes together. Each apply renders it all.
const (
	maxRenderedFiles = 100_000
	maxRenderedBytes = 32 << 20
	maxNestedRanges  = 2
)

var templateFunctions = template.FuncMap{
	"quote": func(value any) string { return shellescape.Quote(fmt.Sprint(value)) },
	"join":  func(separator string, list []string) string { return strings.Join(list, separator) },
}

// values is what a template knows of a node.
type values struct {
	Name, IP, MAC, Role, Image    string
	Rack, Unit, Cores             int
	Groups                        []string
	Addresses                     []racks.Address
	Cluster, Domain, Head, HeadIP string

	node    *racks.Node
	columns []string
}

func valuesOf(site *racks.Site, node *racks.Node) *values {
	return &values{
		Name: node.Name, IP: node.IP.String(), MAC: node.MAC.String(), Role: string(node.Profile.Role), Image: node.Image,
		Rack: node.Rack, Unit: node.Unit, Cores: node.Cores, Groups: node.Groups, Addresses: node.Addresses,
		Cluster: site.Name, Domain: site.Network.Domain, Head: site.Head.Name, HeadIP: site.Network.Head.String(),
		node: node, columns: site.Columns,
	}
}

// InGroup says whether the node is in the group.
func (v *values) InGroup(group string) bool {
	return slices.Contains(v.Groups, strings.TrimPrefix(strings.ToLower(group), "@"))
}

// OnNetwork says whether the node has an address on the extra network.
func (v *values) OnNetwork(network string) bool { return v.node.AddressOn(network).IsValid() }

// Address gives that address.
func (v *values) Address(network string) (string, error) {
	if !v.OnNetwork(network) {
		return "", fmt.Errorf("it has no address on a network %s; ask .OnNetwork first", network)
	}
	return v.node.AddressOn(network).String(), nil
}

// Column gives the node's cell in nodes.csv. A line break in it would start a line of its own in the file.
func (v *values) Column(heading string) (string, error) {
	column := heading
	if !slices.Contains(v.columns, column) {
		column = racks.ColumnName(heading)
	}
	if !slices.Contains(v.columns, column) {
		return "", fmt.Errorf("nodes.csv has no column %s; it has %s", heading, strings.Join(v.columns, ", "))
	} else if strings.ContainsAny(v.node.Get(column), "\r\n\x00") {
		return "", fmt.Errorf("its %s has a line break or a NUL", column)
	}
	return v.node.Get(column), nil
}

func parseTemplate(source string, text []byte) (*template.Template, error) {
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return nil, fmt.Errorf("%s:%d: a template is text, and this has a NUL, as a binary file or UTF-16 does", source, racks.LineAt(string(text), at))
	}
	// The package puts the name into a format when it reports a fault, so the path is added afterwards.
	parsed, err := template.New(templateName).Funcs(templateFunctions).Parse(string(text))
	if err == nil {
		err = checkLoops(parsed, parsed.Root, 0)
	}
	if err != nil {
		return nil, templateFault(source, "", err)
	}
	return parsed, nil
}

const templateName = "FILE"

var (
	faultPlace   = regexp.MustCompile(`^(?:template: )?FILE:(\d+)(?::\d+)?: (?:executing "FILE" at <.*?>: )?(?:error calling \w+: )?`)
	unknownField = regexp.MustCompile(`can't evaluate field (\w+) in type \*nodeconf.values`)
)

// templateFault rewords an error of the package's as FILE:LINE: CAUSE.
func templateFault(source, whom string, err error) error {
	line, cause := "", err.Error()
	if match := faultPlace.FindStringSubmatch(cause); match != nil {
		line, cause = ":"+match[1], cause[len(match[0]):]
	}
	if match := unknownField.FindStringSubmatch(cause); match != nil {
		whom, cause = "", fmt.Sprintf(`there is no value .%s; there are .Name, .IP, .MAC, .Rack, .Unit, .Cores, .Groups, .Role, .Image, .Addresses, `+
			`.Cluster, .Domain, .Head and .HeadIP, and .Column "NAME" for a column of nodes.csv`, match[1])
	}
	return fmt.Errorf("%s%s: %s%s", source, line, whom, strings.ReplaceAll(cause, templateName+":", "line "))
}

var listField = regexp.MustCompile(`^\$?\.(Groups|Addresses)$`)

// checkLoops refuses what could run without end, since a template cannot be stopped.
func checkLoops(whole *template.Template, node parse.Node, depth int) error {
	refuse := func(why string) error {
		place, _ := whole.ErrorContext(node)
		return fmt.Errorf("%s: %s", place, why)
	}
	var parts []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			parts = node.Nodes
		}
	case *parse.IfNode:
		parts = []parse.Node{node.List, node.ElseList}
	case *parse.WithNode:
		parts = []parse.Node{node.List, node.ElseList}
	case *parse.RangeNode:
		if depth++; len(node.Pipe.Cmds) != 1 || !listField.MatchString(node.Pipe.Cmds[0].String()) || depth > maxNestedRanges {
			return refuse(fmt.Sprintf("range goes over .Groups or .Addresses, at most %d deep", maxNestedRanges))
		}
		parts = []parse.Node{node.List, node.ElseList}
	case *parse.TemplateNode:
		return refuse("a template cannot call another")
	}
	for _, part := range parts {
		if err := checkLoops(whole, part, depth); err != nil {
			return err
		}
	}
	return nil
}

// renderer runs templates, and keeps count against the limits.
type renderer struct {
	text              []byte // of the last file
	files, totalBytes int
}

var errTooLong = fmt.Errorf("it gives more than the limit of %d MiB", racks.MaxOverlayBytes>>20)

func (r *renderer) Write(part []byte) (int, error) {
	if len(r.text)+len(part) > racks.MaxOverlayBytes {
		return 0, errTooLong
	}
	r.text = append(r.text, part...)
	return len(part), nil
}

// render gives the file for one node. The text is good until the next call.
func (r *renderer) render(file *entry, node *values) ([]byte, error) {
	r.text = r.text[:0]
	err := file.template.Execute(r, node)
	if err == nil && bytes.IndexByte(r.text, 0) >= 0 {
		err = errors.New("it gives a NUL")
	}
	if err != nil {
		return nil, templateFault(file.source, "for "+node.Name+", ", err)
	}
	if r.files, r.totalBytes = r.files+1, r.totalBytes+len(r.text); r.files > maxRenderedFiles || r.totalBytes > maxRenderedBytes {
		return nil, fmt.Errorf("%s: for all nodes together, templates may give %d files and %d MiB; keep what is the same on every node in a plain file",
			file.source, maxRenderedFiles, maxRenderedBytes>>20)
	}
	return r.text, nil
}

// appendRendered adds a file to a subnet's table, which lib/templates.awk reads.
func appendRendered(table []byte, address, name string, text []byte) []byte {
	table = fmt.Appendf(table, "@%s %s\n", address, name)
	for line := range bytes.Lines(text) {
		if line[len(line)-1] == '\n' {
			table = append(append(table, '+'), line...)
		} else {
			table = append(append(append(table, '='), line...), '\n')
		}
	}
	return table
}
