package world

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/klauspost/compress/gzip"
)

// CompressKernels gives each kernel a gzipped copy for the loader, which ../node/local.lua looks for.
// The kernel itself stays, for freebsd-version, DTrace, libkvm and pkg, which read no gzip.
func (w *World) CompressKernels(log io.Writer) error {
	kernels, err := fs.Glob(w.root.FS(), "boot/*/kernel")
	for _, name := range kernels {
		err = errors.Join(err, w.compressKernel(name, log))
	}
	return err
}

func (w *World) compressKernel(name string, log io.Writer) error {
	kernel, err := w.root.ReadFile(name)
	var ordered []byte
	if err == nil {
		ordered, err = inLoadersOrder(kernel)
	}
	if err != nil {
		_, _ = fmt.Fprintf(log, "/%s is not compressed: %v\n", name, err)
		return nil
	}
	// With the size in the name, the loader does not take the copy of a kernel that was since replaced by hand.
	dir := fmt.Sprintf("boot/compressed/%s-%d", path.Base(path.Dir(name)), len(kernel))
	if err := errors.Join(w.root.RemoveAll(dir), w.root.MkdirAll(dir, 0o755)); err != nil {
		return err
	}
	var compressed bytes.Buffer
	out, _ := gzip.NewWriterLevel(&compressed, 7) // higher levels are much slower, and no smaller
	_, err = out.Write(ordered)
	// The running kernel reads its CTF data from the path that the loader opened. The loader takes kernel.gz only if
	// that path fails, so the link leads through /dev/fd, which exists only once devfs is mounted.
	return errors.Join(err, out.Close(), w.root.WriteFile(dir+"/kernel.gz", compressed.Bytes(), 0o444),
		w.root.Symlink("../../../dev/fd/../../"+name, dir+"/kernel"))
}

// inLoadersOrder moves what follows a kernel's segments into the order in which the loader reads it: the section headers,
// their names, the symbols, and theirs. The loader can go back in a gzipped file only by reading it again from the start,
// and as the linker leaves a kernel, it would fetch it three times.
func inLoadersOrder(kernel []byte) ([]byte, error) {
	file, err := elf.NewFile(bytes.NewReader(kernel))
	if err != nil {
		return nil, err
	}
	var header elf.Header64
	sections := make([]elf.Section64, len(file.Sections))
	symbols := slices.IndexFunc(file.Sections, func(s *elf.Section) bool { return s.Type == elf.SHT_SYMTAB })
	if _, err := binary.Decode(kernel, binary.LittleEndian, &header); err != nil || file.Class != elf.ELFCLASS64 || file.Data != elf.ELFDATA2LSB ||
		symbols < 0 || int(header.Shnum) != len(sections) || int(header.Shentsize) != binary.Size(sections[0]) {
		return nil, errors.New("it is not a 64-bit kernel with symbols")
	}
	if _, err := binary.Decode(kernel[header.Shoff:], binary.LittleEndian, sections); err != nil {
		return nil, err
	}
	errCutShort := errors.New("it is cut short")
	holds := func(offset, size uint64) bool {
		return offset <= uint64(len(kernel)) && size <= uint64(len(kernel))-offset
	}

	end := header.Phoff + uint64(header.Phnum)*uint64(header.Phentsize)
	for _, segment := range file.Progs {
		if !holds(segment.Off, segment.Filesz) {
			return nil, errCutShort
		}
		end = max(end, segment.Off+segment.Filesz)
	}
	ordered := slices.Clone(kernel[:max(end, uint64(binary.Size(header)))])
	place := func(data []byte) (offset uint64) {
		ordered = append(ordered, make([]byte, -len(ordered)&7)...)
		offset, ordered = uint64(len(ordered)), append(ordered, data...)
		return offset
	}
	header.Shoff = place(make([]byte, binary.Size(sections)))

	order := []int{int(header.Shstrndx), symbols, int(sections[symbols].Link)}
	for i := range sections {
		if !slices.Contains(order, i) {
			order = append(order, i)
		}
	}
	for _, i := range order {
		if i >= len(sections) || sections[i].Off < end || elf.SectionType(sections[i].Type) == elf.SHT_NOBITS {
			continue
		} else if !holds(sections[i].Off, sections[i].Size) {
			return nil, errCutShort
		}
		sections[i].Off = place(kernel[sections[i].Off:][:sections[i].Size])
	}
	_, errHeader := binary.Encode(ordered, binary.LittleEndian, header)
	_, errSections := binary.Encode(ordered[header.Shoff:], binary.LittleEndian, sections)
	return ordered, errors.Join(errHeader, errSections)
}
