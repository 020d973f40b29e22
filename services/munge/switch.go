package munge

import (
	"context"
	_ "embed"
	"strings"

	"muster/internal/command"
)

// SwitchScript takes a running node through a change of the key. Its head comment says how.
//
//go:embed switch.sh
var SwitchScript string

// AcceptScript fails unless the node's munged accepts the credential that is its argument.
const AcceptScript = `printf '%s\n' "$1" | PATH=$PATH:/usr/local/bin unmunge >/dev/null`

// Credential gives one for AcceptScript, from the head's munged. Only root can decode it.
func Credential(ctx context.Context) (string, error) {
	credential, err := command.Run(ctx, "munge", "--no-input", "--restrict-uid=0")
	return strings.TrimSpace(credential), err
}
