package power

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"

	"muster/internal/command"
	"muster/internal/service"
	"muster/internal/state"
)

// sessionLimit is well past the time limits in powerman's own scripts.
const sessionLimit = 3 * time.Minute

// stdioFlags gives the flags that keep powermand on its pipes. 2.3 needs --foreground, and 2.4.1 dropped it.
var stdioFlags = sync.OnceValues(func() ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), service.SilenceLimit)
	defer cancel()
	help, err := command.Run(ctx, "powermand", "--help")
	if err != nil && ctx.Err() != nil {
		return nil, service.Hung("powermand")
	} else if strings.Contains(help, "--foreground") {
		return []string{"--stdio", "--foreground"}, err
	}
	return []string{"--stdio"}, err
})

// powerman is one controller behind powermand. muster runs a powermand of its own for each
// order, on pipes: the usual daemon would take orders from every user of the head, and
// powerman 2.3 aborts for all devices when there is no route to one.
type powerman struct {
	name  string // for messages
	lock  string // a directory; a controller takes one session at a time
	plugs []string
	// define gives the lines of powerman.conf that make the device "d".
	define func() (string, error)
}

func (p powerman) targets() []string {
	names := make([]string, len(p.plugs))
	for i := range names {
		names[i] = fmt.Sprint("plug", i)
	}
	return names
}

func (p powerman) read(ctx context.Context) ([]State, error) {
	said, err := p.order(ctx, "status")
	if err != nil {
		return nil, err
	}
	states := make([]State, len(p.plugs))
	for i, target := range p.targets() {
		for _, state := range []State{On, Off} {
			if strings.Contains(said, fmt.Sprintf("303 %s: %s\n", target, state)) {
				states[i] = state
			}
		}
		if states[i] == "" {
			return nil, fmt.Errorf("%s gives no state: check its address and login", p.name)
		}
	}
	return states, nil
}

func (p powerman) set(ctx context.Context, state State) error {
	_, err := p.order(ctx, string(state))
	return err
}

func (p powerman) order(ctx context.Context, verb string) (string, error) {
	config, err := p.define()
	if err != nil {
		return "", err
	}
	for i, target := range p.targets() {
		config += fmt.Sprintf("node %q \"d\" %q\n", target, p.plugs[i])
	}
	if err := os.MkdirAll(p.lock, 0o755); err != nil {
		return "", err
	}
	unlock, err := state.LockDir(p.lock)
	if err != nil {
		return "", err
	}
	defer unlock()
	said, err := session(ctx, config, "exprange", verb+" "+strings.Join(p.targets(), ","))
	if err != nil {
		return "", fmt.Errorf("%s: %w", p.name, err)
	}
	return said, nil
}

// session gives powermand each order in turn, and returns its answer to the last.
func session(ctx context.Context, config string, orders ...string) (said string, err error) {
	flags, err := stdioFlags()
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp("", "muster-powerman")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if _, err = file.WriteString(config); errors.Join(err, file.Close()) != nil {
		return "", fmt.Errorf("cannot write %s", file.Name())
	}
	ctx, cancel := context.WithTimeout(ctx, sessionLimit)
	defer cancel()
	// A file, since what is left in a pipe is dropped or waited for without limit.
	log, err := os.CreateTemp("", "muster-powerman")
	if err != nil {
		return "", err
	}
	defer func() { _, _ = log.Close(), os.Remove(log.Name()) }()
	daemon := exec.CommandContext(ctx, "powermand", append([]string{"--conf", file.Name()}, flags...)...)
	daemon.Stderr = log
	input, _ := daemon.StdinPipe()
	output, _ := daemon.StdoutPipe()
	if err := daemon.Start(); err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = output.Close() }) // a child of powermand may keep it open
	answers := bufio.NewScanner(output)
	// powermand answers the first order itself. Later ones wait for the device, within its script's limits.
	silence := time.AfterFunc(service.SilenceLimit, cancel)
	for i, order := range orders {
		if _, err = fmt.Fprintf(input, "%s\r\n", order); err == nil {
			said, err = readAnswer(answers)
		}
		if i == 0 && !silence.Stop() {
			_ = daemon.Wait()
			return "", service.Hung("powermand")
		}
		if err != nil {
			break
		}
	}
	_, _ = fmt.Fprint(input, "quit\r\n")
	_ = input.Close()
	if ended := daemon.Wait(); err != nil && ended != nil {
		messages, _ := os.ReadFile(log.Name())
		return "", fmt.Errorf("powermand: %w: %s", ended, strings.Join(strings.Fields(string(messages)), " "))
	}
	return said, err
}

// readAnswer reads to the closing line, whose code starts with 1 for success and 2 for failure.
func readAnswer(answers *bufio.Scanner) (said string, err error) {
	cause := ""
	for answers.Scan() {
		line := strings.TrimPrefix(answers.Text(), "powerman> ")
		code, text, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(code, "1"):
			return said, nil
		case strings.HasPrefix(code, "2") && cause != "":
			return "", errors.New(cause)
		case strings.HasPrefix(code, "2"):
			return "", errors.New(text)
		case code == "308":
			cause = strings.TrimPrefix(text, "d: ")
		case code == "309": // since 2.4.1: the controller's own words, after the name that targets gave the plug
			_, words, _ := strings.Cut(text, ": ")
			cause = "it answers " + strconv.Quote(words)
		}
		said += line + "\n"
	}
	return "", io.ErrUnexpectedEOF
}
