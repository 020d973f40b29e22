package apply

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"muster/internal/service"
)

var blockBegin, blockEnd = []byte(service.BlockBegin), []byte(service.BlockEnd)

// withBlock gives the admin's file with muster's block in it.
func withBlock(old []byte, file service.File) ([]byte, error) {
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		old = slices.Concat(old, []byte("\n"))
	}
	before, rest, begins := bytes.Cut(old, blockBegin)
	_, after, ends := bytes.Cut(rest, blockEnd)
	if begins && !ends {
		return nil, fmt.Errorf("%s has muster's BEGIN line but not the line %q: put it back", file.Path, bytes.TrimSpace(blockEnd))
	}
	if !begins && file.Share == service.FirstBlock {
		before, after = nil, old
	}
	return slices.Concat(before, blockBegin, file.Data, blockEnd, after), nil
}

// difference shows a change, unless the file is secret.
func (c change) difference() string {
	if c.Perm()&0o004 == 0 {
		return c.Path + ": differs (secret, not shown)\n"
	}
	if bytes.Equal(c.old, c.Data) {
		return fmt.Sprintf("%s: gets mode %04o\n", c.Path, c.Perm())
	}
	return udiff.Unified(c.Path, c.Path, string(c.old), string(c.Data))
}
