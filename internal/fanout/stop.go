package fanout

import (
	_ "embed"
	"errors"
	"io"
	"strconv"
	"time"

	"golang.org/x/crypto/ssh"
)

//go:embed stop.sh
var stopScript string

// stopGrace is how long a node gets to answer the order to stop, beyond the time that its login took.
const stopGrace = 3 * time.Second

var errNotStopped = errors.New("the node did not confirm that it stopped the command")

// stop ends the command, which a hang-up alone would leave running, and then the connection.
// It fails if the command may still run. loginLimit is how long a second login may take.
func (c *connection) stop(channel ssh.Channel, loginLimit time.Duration) error {
	defer c.hangUp()
	session := c.gate.close()
	loginTime := time.Duration(c.loginTime.Load())
	limit := time.AfterFunc(stopGrace+loginTime, c.hangUp)
	defer limit.Stop()
	c.socket.stopPacing()

	signalled, _ := request(channel, "signal", string(ssh.SIGTERM))
	if !c.isOpenSSH() && !signalled {
		return errNotStopped
	}
	if session == 0 {
		return nil
	}
	// OpenSSH signals only the shell's own process group, only while the shell lives, and in some versions not root's.
	args := []string{strconv.Itoa(session)}
	if signalled {
		args = append(args, args[0])
	}
	limit.Reset(loginLimit + 2*loginTime)
	if !c.runStopScript(args...) {
		return errNotStopped
	}
	return nil
}

func (c *connection) runStopScript(args ...string) (stopped bool) {
	channel, requests, err := c.OpenChannel("session", nil)
	if err != nil {
		return false
	}
	if started, _ := request(channel, "exec", runFirstLine); !started {
		return false
	}
	if _, err := io.WriteString(channel, scriptLine(stopScript, args...)); err != nil {
		return false
	}
	var result Result
	for request := range requests {
		result.record(request)
	}
	return result.Status == OK
}
