package labtest

import (
	"bufio"
	"bytes"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"
)

// cellSizes are the sizes in pixels of a character in VGA's text mode and in FreeBSD's fonts.
var cellSizes = [][2]int{{9, 16}, {8, 16}, {8, 19}, {10, 18}, {10, 20}, {11, 22}, {12, 24}, {14, 28}, {16, 32}}

// Screen is a picture of a QEMU machine's screen, as rows of character cells in each of cellSizes.
// A cell is its lit pixels, so a blank one is empty.
type Screen [][]string

// Screen takes a picture of a machine that has start-qemu's setting `server`.
func (l *Lab) Screen(id string) (Screen, error) {
	dir := filepath.Join(l.Dir, "machines", id)
	monitor, err := net.Dial("unix", filepath.Join(dir, "monitor.sock"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = monitor.Close() }()
	_ = monitor.SetDeadline(time.Now().Add(WaitLimit))
	if _, err := fmt.Fprintln(monitor, "screendump screen.ppm"); err != nil {
		return nil, err
	}
	// It prompts on connection, and again when it has written the file.
	replies := bufio.NewReader(monitor)
	for said := []byte{}; bytes.Count(said, []byte("(qemu)")) < 2; {
		more, err := replies.ReadBytes(')')
		if err != nil {
			return nil, err
		}
		said = append(said, more...)
	}
	picture, err := os.ReadFile(filepath.Join(dir, "screen.ppm"))
	if err != nil {
		return nil, err
	}
	return splitCells(picture)
}

func splitCells(ppm []byte) (screen Screen, err error) {
	var width, height int
	if _, err := fmt.Fscanf(bytes.NewReader(ppm), "P6\n%d %d\n", &width, &height); err != nil || len(ppm) < 3*width*height {
		return nil, fmt.Errorf("QEMU wrote no whole picture: %w", err)
	}
	pixels := ppm[len(ppm)-3*width*height:]
	for _, size := range cellSizes {
		// The text is centred, and has an odd or an even number of rows.
		for _, spare := range []int{height % size[1], height%size[1] + size[1]} {
			for top := spare / 2; top+size[1] <= height; top += size[1] {
				screen = append(screen, splitRow(pixels[3*top*width:], width, size))
			}
		}
	}
	return screen, nil
}

func splitRow(pixels []byte, width int, size [2]int) (row []string) {
	for left := width % size[0] / 2; left+size[0] <= width; left += size[0] {
		var lit []byte
		for y := range size[1] {
			for x := range size[0] {
				if pixels[3*(y*width+left+x)] > 127 {
					lit = append(lit, byte(x), byte(y))
				}
			}
		}
		row = append(row, string(lit))
	}
	return row
}

// Shows says whether a row has the text. It needs no font: cells must be blank where the text has
// spaces, and alike just where it has the same letter, so the text should be long and repeat some letters.
func (s Screen) Shows(text string) bool {
	for _, row := range s {
		for start := range len(row) - len(text) + 1 {
			if spells(row[start:], text) {
				return true
			}
		}
	}
	return false
}

func spells(cells []string, text string) bool {
	for i := range len(text) {
		if (text[i] == ' ') != (cells[i] == "") {
			return false
		}
		for j := range i {
			if (text[i] == text[j]) != (cells[i] == cells[j]) {
				return false
			}
		}
	}
	return true
}
