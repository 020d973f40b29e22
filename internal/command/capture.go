package command

import (
	"bytes"
	"os"
	"syscall"
	"time"
)

// lingerLimit is how long a pipe is read after its program has ended. A daemon that the program started may keep it open.
const lingerLimit = 200 * time.Millisecond

// capture collects what a program writes to a pipe. exec.Cmd's WaitDelay will not do:
// it drops what is still in the pipe, which on a busy machine can be all of the output.
type capture struct {
	reader, writer *os.File
	text           bytes.Buffer
	done           chan struct{}
}

func newCapture() (*capture, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	c := &capture{reader: reader, writer: writer, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		_, _ = c.text.ReadFrom(reader)
	}()
	return c, nil
}

// finish gives the output of a program that has ended, and waits for no more after the deadline.
func (c *capture) finish(deadline time.Time) string {
	_, _ = c.writer.Close(), c.reader.SetReadDeadline(deadline)
	<-c.done
	if raw, err := c.reader.SyscallConn(); err == nil {
		_ = raw.Control(func(pipe uintptr) {
			rest := make([]byte, 1<<16) // a pipe's size; the read does not block
			n, _ := syscall.Read(int(pipe), rest)
			c.text.Write(rest[:max(n, 0)])
		})
	}
	_ = c.reader.Close()
	return c.text.String()
}
