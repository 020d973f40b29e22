package image

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

// Installed is a package, or the base system or kernel under the name and version that VuXML has for it.
type Installed struct{ Name, Version string }

var (
	releaseLevel  = regexp.MustCompile(`^(\d+\.\d+)(?:-RELEASE)?(?:-?p(\d+))?$`) // 15.1-RELEASE-p2, or a base package's 15.1p2
	kernelVersion = regexp.MustCompile(`^\d+\.\d+-[A-Za-z0-9-]+`)
)

// Contents lists what an image has installed. If its base system or kernel is not a
// release's, and so has no patch level, the error says that and the list has the rest.
func (s Store) Contents(image Image) (contents []Installed, _ error) {
	var packagedKernel string
	for _, input := range image.Inputs {
		if i := strings.LastIndexByte(input.Name, '-'); i > 0 && (input.Kind == "package" || input.Kind == BasePackage) {
			contents = append(contents, Installed{input.Name[:i], input.Name[i+1:]})
			if strings.HasPrefix(input.Name, "FreeBSD-kernel-generic-") {
				packagedKernel = input.Name[i+1:]
			}
		}
	}
	// A patch that leaves the kernel alone leaves it at its old level.
	kernel, err := s.kernelVersion(image.Name)
	if err != nil {
		return contents, err
	}
	var base []Installed
	for _, part := range []Installed{{"FreeBSD", image.Version}, {"FreeBSD-kernel", cmp.Or(kernel, packagedKernel, image.Version)}} {
		if match := releaseLevel.FindStringSubmatch(part.Version); match != nil {
			base = append(base, Installed{part.Name, strings.TrimSuffix(match[1]+"_"+match[2], "_")})
		} else {
			err = cmp.Or(err, fmt.Errorf("its %s is %q, and VuXML covers only releases", part.Name, part.Version))
		}
	}
	return append(base, contents...), err
}

// kernelVersion finds the string that `freebsd-version -k` does, or gives "".
func (s Store) kernelVersion(name string) (string, error) {
	const maxKernelBytes = 256 << 20
	file, err := os.OpenInRoot(s.directory(name), "root/boot/kernel/kernel")
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	kernel, err := io.ReadAll(io.LimitReader(file, maxKernelBytes))
	_, after, _ := bytes.Cut(kernel, []byte("@(#)FreeBSD "))
	return string(kernelVersion.Find(after)), err
}
