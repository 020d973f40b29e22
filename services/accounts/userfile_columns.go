package accounts

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"muster/racks"
)

const ignored = "ignore"

// headings has the names that people give each column, in lower case and without spaces or marks.
var headings = map[string]string{
	"name":       "name username user login loginname account accountname",
	"uid":        "uid uidnumber userid unixuid",
	"full_name":  "fullname realname displayname gecos",
	"first_name": "firstname givenname forename",
	"last_name":  "lastname surname familyname",
	"shell":      "shell loginshell",
	"keys":       "key keys sshkey sshkeys publickey sshpublickey pubkey",
	"project":    "project defaultproject",
	"projects":   "projects",
	"expires":    "expires expiry expirydate expiration expirationdate enddate",
	"locked":     "locked disabled",
	"admin":      "admin",
}

var meaningOf = func() map[string]string {
	meanings := map[string]string{}
	for meaning, names := range headings {
		for name := range strings.FieldsSeq(names) {
			meanings[name] = meaning
		}
	}
	return meanings
}()

// ParseColumns reads THEIRS=OURS pairs for ReadUserFile.
func ParseColumns(pairs []string) (map[string]string, error) {
	columns := map[string]string{}
	for _, pair := range pairs {
		at := strings.LastIndexByte(pair, '=')
		ours := pair[at+1:]
		if at <= 0 || headings[ours] == "" && ours != ignored {
			return nil, fmt.Errorf("--column %.80q is not THEIRS=OURS, where OURS is %s or %s", pair, strings.Join(racks.SortedKeys(headings), ", "), ignored)
		}
		columns[racks.HeadingKey(pair[:at])] = ours
	}
	return columns, nil
}

// meanings gives each heading's meaning, or "".
func meanings(cells []string, columns map[string]string) []string {
	found, bareName := make([]string, len(cells)), -1
	for i, cell := range cells {
		heading := racks.HeadingKey(cell)
		if found[i] = cmp.Or(columns[heading], meaningOf[heading]); found[i] == ignored {
			found[i] = ""
		} else if heading == "name" && columns[heading] == "" && bareName < 0 {
			found[i], bareName = "", i
		}
	}
	if bareName >= 0 && slices.Contains(found, "name") { // beside "Username", "Name" is the person's
		found[bareName] = "full_name"
	} else if bareName >= 0 {
		found[bareName] = "name"
	}
	return found
}

var (
	// wholeNumber takes 5001.0 from a spreadsheet, but not 5.001.
	wholeNumber = regexp.MustCompile(`^([0-9]{1,9})([.,]00?)?$`)
	// oldHash has the form of a hash by DES, which no number, date or switch has.
	oldHash = regexp.MustCompile(`^[./0-9A-Za-z]{13}$`)
)

// set reads a cell that is not empty.
func (r *userRow) set(meaning, cell string) (err error) {
	if passwordHash.MatchString(cell) {
		return errors.New("it looks like a password hash")
	}
	words := strings.Join(strings.Fields(cell), " ") // spreadsheets bring line breaks and hard spaces
	switch meaning {
	case "name":
		r.name = words
	case "uid":
		if match := wholeNumber.FindStringSubmatch(words); match != nil {
			r.uid, _ = strconv.Atoi(match[1])
		}
		if r.uid == 0 {
			err = fmt.Errorf("%.40q is not a number from %d to %d, in digits alone", words, racks.MinUID, racks.MaxUID)
		}
	case "full_name":
		r.change.FullName = &words
	case "shell":
		r.change.Shell = &words
	case "project":
		r.change.Project = &words
	case "projects":
		r.change.Join = strings.FieldsFunc(words, func(r rune) bool { return strings.ContainsRune(" ,;|", r) })
	case "keys":
		r.change.Keys, err = keysInCell(cell)
	case "expires":
		date, fault := ParseExpiry(words)
		r.change.Expires, err = &date, fault
	case "locked":
		r.change.Locked, err = parseSwitch(words)
	case "admin":
		r.change.Admin, err = parseSwitch(words)
	}
	if err != nil && oldHash.MatchString(cell) {
		return errors.New("it is not valid there, and may be a password hash")
	}
	return err
}

// keyStart matches a key's type and the start of its data.
var keyStart = regexp.MustCompile(`(ssh|ecdsa)-\S+\s+AAAA`)

func keysInCell(cell string) (*[]string, error) {
	var keys []string
	for line := range strings.Lines(cell) {
		if line = strings.TrimSpace(strings.ReplaceAll(line, "\u00a0", " ")); line == "" {
			continue
		} else if err := racks.CheckPublicKey(line); err != nil {
			return nil, err
		} else if len(keyStart.FindAllString(line, 2)) > 1 { // sshd would take the second for a comment
			return nil, errors.New("it has two keys on one line; give each a line of its own in the cell")
		}
		keys = append(keys, line)
	}
	return &keys, nil
}

func parseSwitch(word string) (*bool, error) {
	switch strings.ToLower(word) {
	case "yes", "y", "true", "1", "x":
		return new(true), nil
	case "no", "n", "false", "0":
		return new(false), nil
	}
	return nil, fmt.Errorf("%.40q is neither yes nor no", word)
}
