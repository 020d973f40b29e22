package nodeconf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"

	"muster/internal/service"
	"muster/racks"
)

// rulesFile, in overlays/WHO, has a table for each path of which the files alone cannot say enough.
const (
	rulesFile     = "overlay.toml"
	maxRulesBytes = 64 << 10
)

// action is what a node does when a file changes.
type action struct{ verb, subject string }

func appendActions(rules []byte, name string, actions []action) []byte {
	for _, each := range actions {
		rules = fmt.Appendf(rules, "%s\t%s\t-\t%s\n", each.verb, each.subject, name)
	}
	return rules
}

// rulesOf gives the rules of the services' files.
func rulesOf(files []service.File) (rules []byte) {
	for _, file := range files {
		if verb := map[service.Action]string{service.Reload: "reload", service.Restart: "restart"}[file.OnChange]; verb != "" && file.NodeDaemon != "" {
			rules = appendActions(rules, strings.TrimPrefix(file.Path, "/"), []action{{verb, file.NodeDaemon}})
		}
	}
	return rules
}

// declare adds what the overlay's rulesFile says, if it has one.
func (o overlay) declare(file string) (warnings []string, err error) {
	if info, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxRulesBytes) {
		return nil, fmt.Errorf("%s: it must be a plain file of %d KiB at most", file, maxRulesBytes>>10)
	}
	text, err := racks.ReadText(file)
	if err != nil {
		return nil, err
	}
	var tables map[string]any
	if err := toml.Unmarshal([]byte(text), &tables); err != nil {
		line, hint := 1, ""
		if fault := (*toml.DecodeError)(nil); errors.As(err, &fault) {
			line, _ = fault.Position()
		}
		if strings.Contains(text, "[/") {
			hint = `; a path goes in quotes, as in ["/etc/ntp.conf"]`
		}
		return nil, fmt.Errorf("%s:%d: %s%s", file, line, strings.TrimPrefix(err.Error(), "toml: "), hint)
	}
	for _, key := range racks.SortedKeys(tables) {
		start := max(strings.Index(text, key+`"`), strings.Index(text, key+"'"))
		if start < 0 {
			start = max(strings.Index(text, key), 0)
		}
		place := func(setting string) string {
			return fmt.Sprintf("%s:%d", file, racks.LineAt(text, start+max(strings.Index(text[start:], "\n"+setting)+1, 0)))
		}
		settings, isTable := tables[key].(map[string]any)
		name := strings.TrimPrefix(path.Clean(key), "/")
		if !isTable || !strings.HasPrefix(name, plainDir+"/") {
			return nil, fmt.Errorf(`%s:%d: %s is not a table for a path under /etc, such as ["/etc/ntp.conf"]`, file, racks.LineAt(text, start), key)
		}
		item := o[name]
		if item == nil {
			warnings, item = append(warnings, fmt.Sprintf("%s:%d: the overlay has no %s, so that table does nothing", file, racks.LineAt(text, start), key)), &entry{}
		}
		for _, setting := range racks.SortedKeys(settings) {
			if err := o.set(name, item, setting, settings[setting]); err != nil {
				return nil, fmt.Errorf("%s: %w", place(setting), err)
			}
		}
	}
	return warnings, nil
}

var (
	accountName = regexp.MustCompile(`^([A-Za-z_][A-Za-z0-9_.-]{0,31}|[0-9]{1,9})$`)
	scriptName  = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)
	octalMode   = regexp.MustCompile(`^[0-7]{3,4}$`)
	// bootOnly are the rc scripts that would take a running node's root, disk or jobs away.
	bootOnly = strings.Fields("netif routing dhclient muster_networks diskprep nfsclient nfs_identity mountcritlocal mountcritremote mountlate var tmp cleanvar cleartmp jail zfs")
)

// set takes one setting of a path. For a directory, what a change asks for holds for every file in it.
func (o overlay) set(name string, item *entry, setting string, value any) error {
	var files []*entry
	for other, file := range o {
		if !file.isDir && strings.HasPrefix(other+"/", name+"/") {
			files = append(files, file)
		}
	}
	text, isText := value.(string)
	switch setting {
	case "mode":
		if !octalMode.MatchString(text) {
			return errors.New(`mode must be octal digits in quotes, such as "0640"`)
		}
		mode, err := strconv.ParseUint(text, 8, 32)
		item.mode, item.declared = uint32(mode), true
		return err
	case "owner", "group":
		if number, isNumber := value.(int64); isNumber {
			text = strconv.FormatInt(number, 10)
		}
		if !accountName.MatchString(text) {
			return fmt.Errorf("%s must be one name or number", setting)
		}
		if item.declared = true; setting == "owner" {
			item.owner = text
		} else {
			item.group = text
		}
	case "boot":
		needed, isBool := value.(bool)
		if !isBool {
			return errors.New("boot must be true or false, with no quotes")
		}
		for _, file := range files {
			file.needsBoot = needed
		}
	case "restart", "reload", "run":
		values, isList := value.([]any)
		if isText || !isList {
			values = []any{value}
		}
		for _, value := range values {
			subject, _ := value.(string)
			if err := checkAction(setting, subject); err != nil {
				return err
			}
			for _, file := range files {
				file.actions = append(file.actions, action{setting, subject})
			}
		}
	default:
		return fmt.Errorf("unknown setting %s; there are owner, group, mode, restart, reload, run and boot", setting)
	}
	return nil
}

func checkAction(verb, subject string) error {
	switch {
	case verb == "run" && (strings.TrimSpace(subject) == "" || strings.ContainsFunc(subject, unicode.IsControl)):
		return errors.New("run must be a command of one line, or a list of them")
	case verb == "run":
		return nil
	case !scriptName.MatchString(subject):
		return fmt.Errorf(`%s must name an rc script or a list of them, such as ["ntpd", "cron"]`, verb)
	case slices.Contains(bootOnly, subject):
		return fmt.Errorf("a running node cannot %s %s safely; say boot = true instead", verb, subject)
	}
	return nil
}
