package image_test

import (
	"bytes"
	"compress/gzip"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"testing"

	fake "muster/netboot-image/imagetest"
)

// linkedKernel has its parts in the order in which the linker leaves a kernel's.
func linkedKernel(t *testing.T) []byte {
	const names = "\x00.text\x00.SUNW_ctf\x00.symtab\x00.shstrtab\x00.strtab\x00"
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(elf.EM_X86_64), Version: 1,
		Phoff: 64, Phentsize: 56, Phnum: 1, Shentsize: 64, Shnum: 6, Shstrndx: 4,
	}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	kernel, sections := make([]byte, 120), []elf.Section64{{}}
	add := func(name uint32, kind elf.SectionType, content string) {
		sections = append(sections, elf.Section64{Name: name, Type: uint32(kind), Off: uint64(len(kernel)), Size: uint64(len(content))})
		kernel = append(kernel, content...)
	}
	add(1, elf.SHT_PROGBITS, "the code")
	segment := elf.Prog64{Type: uint32(elf.PT_LOAD), Filesz: uint64(len(kernel))}
	add(7, elf.SHT_PROGBITS, "types")
	add(17, elf.SHT_SYMTAB, "twenty-four bytes of it.")
	add(25, elf.SHT_STRTAB, names)
	add(35, elf.SHT_STRTAB, "\x00panic\x00")
	sections[3].Link, header.Shoff = 5, uint64(len(kernel))
	kernel, err := binary.Append(kernel, binary.LittleEndian, sections)
	must(t, err)
	_, err = binary.Encode(kernel, binary.LittleEndian, struct {
		Header  elf.Header64
		Segment elf.Prog64
	}{header, segment})
	must(t, err)
	return kernel
}

func TestABootCopiesServicesDBOnlyIfItIsUsed(t *testing.T) {
	w := newWorkshop(t, fake.File("./var/db/services.db", 0o644, "db"), fake.File("./etc/nsswitch.conf", 0o644, "services: compat # not db\n"))
	w.build("a", "").lacks("var/db/services.db")
	w.build("b", "f() { tgt_edit etc/nsswitch.conf 's/compat/db files/'; }; customize_cmd f").holds("var/db/services.db", "db")
}

func TestTheLoaderGetsACompressedKernel(t *testing.T) {
	kernel := linkedKernel(t)
	w := newWorkshop(t, fake.File("./boot/mine/kernel", 0o444, string(kernel)), fake.File("./boot/cut/kernel", 0o444, string(kernel[:200])))
	w.refuses("NANO_COMPRESS_KERNEL=gzip", `NANO_COMPRESS_KERNEL must be YES or NO, not "gzip"`)
	r, dir := w.build("a", ""), fmt.Sprintf("boot/compressed/mine-%d", len(kernel))
	r.holds("boot/mine/kernel", string(kernel))
	r.links(dir+"/kernel", "../../../dev/fd/../../boot/mine/kernel")
	r.lacks("boot/compressed/cut-200")

	compressed, err := os.ReadFile(r.path(dir + "/kernel.gz"))
	must(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	must(t, err)
	ordered, err := io.ReadAll(reader)
	must(t, err)
	before, err := elf.NewFile(bytes.NewReader(kernel))
	must(t, err)
	after, err := elf.NewFile(bytes.NewReader(ordered))
	must(t, err)
	if after.Section(".text").Offset != before.Section(".text").Offset {
		t.Error("the segment has moved")
	}
	// The loader reads the section headers first, and must never go back.
	position := binary.LittleEndian.Uint64(ordered[0x28:])
	for _, name := range []string{".shstrtab", ".symtab", ".strtab", ".SUNW_ctf"} {
		want, _ := before.Section(name).Data()
		if got, _ := after.Section(name).Data(); !bytes.Equal(got, want) || after.Section(name).Offset < position {
			t.Errorf("%s is %q at %d, want %q after %d", name, got, after.Section(name).Offset, want, position)
		}
		position = after.Section(name).Offset
	}

	w.build("plain", "NANO_COMPRESS_KERNEL=no").lacks("boot/compressed")
}
