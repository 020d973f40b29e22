package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"
)

// ErrDamaged is in the error for a state file that muster cannot have written.
var ErrDamaged = errors.New("is damaged")

// Damaged names a state file, its fault and the two ways out. withoutIt ends the sentence "or delete it, and ...",
// and is empty for a file that must not be deleted.
func Damaged(path string, fault error, withoutIt string) error {
	if withoutIt != "" {
		withoutIt = ", or delete it, and " + withoutIt
	}
	return fmt.Errorf("%s %w (%w); restore it with `muster backup restore %s --to /`%s", path, ErrDamaged, fault, shellescape.Quote(path), withoutIt)
}

// Decode reads JSON into value, a pointer. muster writes no null, so one anywhere is damage.
func Decode(data []byte, value any) error {
	if len(bytes.TrimSpace(data)) == 0 {
		return errors.New("it is empty")
	}
	var wrongType *json.UnmarshalTypeError
	if err := json.Unmarshal(data, value); errors.As(err, &wrongType) {
		return fmt.Errorf("unexpected %s before byte %d", wrongType.Value, wrongType.Offset)
	} else if err != nil {
		return err
	}
	if holdsNull(data) {
		return errors.New("it holds null")
	}
	if checked, ok := value.(interface{ Check() error }); ok {
		return checked.Check()
	}
	return nil
}

// holdsNull takes valid JSON.
func holdsNull(data []byte) bool {
	if !bytes.Contains(data, []byte("null")) {
		return false
	}
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		if token, err := decoder.Token(); err != nil || token == nil {
			return err == nil
		}
	}
}
