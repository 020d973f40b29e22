// Package archive reads release sets, packages and catalogues, through libarchive's programs.
package archive

import (
	"archive/tar"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// PipeBuffer is the size of reads and writes between muster and those programs.
const PipeBuffer = 1 << 16

// errStop ends Read early, without an error.
var errStop = errors.New("stop reading")

// Read calls visit for each entry of an archive in any format and
// compression that libarchive knows.
func Read(file string, visit func(*tar.Header, io.Reader) error) error {
	return ReadOutput(exec.Command("bsdcat", "--", file), visit)
}

// ReadOutput calls visit for each entry of the tar stream that cmd prints.
func ReadOutput(cmd *exec.Cmd, visit func(*tar.Header, io.Reader) error) error {
	var complaint strings.Builder
	cmd.Stderr = &complaint
	stream, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err = visitAll(tar.NewReader(bufio.NewReaderSize(stream, PipeBuffer)), visit); err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if errors.Is(err, errStop) {
			return nil
		}
		return Explain(err, complaint.String())
	}
	_, err = io.Copy(io.Discard, stream)
	return Explain(errors.Join(err, cmd.Wait()), complaint.String())
}

func visitAll(entries *tar.Reader, visit func(*tar.Header, io.Reader) error) error {
	for {
		header, err := entries.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if err := visit(header, entries); err != nil {
			return err
		}
	}
}

// Explain adds what a program printed to its error.
func Explain(err error, complaint string) error {
	if err == nil || complaint == "" {
		return err
	}
	return fmt.Errorf("%w: %s", err, strings.TrimSpace(complaint))
}
