package fanout

import (
	"errors"
	"fmt"
	"net"
	"os"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// loadKeys returns the keys to log in with, and a function that disconnects from ssh-agent.
func loadKeys(files []string, noAgent bool) (keys []ssh.Signer, release func(), err error) {
	whyNone := errors.New("no SSH key: there is no key file, and none in ssh-agent")
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return nil, nil, fmt.Errorf("SSH key: %w", err)
		}
		key, err := ssh.ParsePrivateKey(data)
		if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
			whyNone = fmt.Errorf("SSH key %s has a passphrase: load it with ssh-add", file)
			continue
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s is not a private SSH key: %w", file, err)
		}
		keys = append(keys, key)
	}

	release = func() {}
	if noAgent && len(keys) > 0 {
		return keys, release, nil
	} else if noAgent {
		return nil, nil, whyNone
	}
	// Like ssh, go on without an agent that has gone away.
	if socket, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK")); err == nil {
		release = func() { _ = socket.Close() }
		if held, err := agent.NewClient(socket).Signers(); err == nil {
			keys = append(keys, held...)
		}
	}
	if len(keys) == 0 {
		release()
		return nil, nil, whyNone
	}
	return keys, release, nil
}
