package fanout

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"
)

const (
	chunkSize = 64 << 10
	// spoolMemory is how much a spool holds before it needs a file.
	spoolMemory = 4 << 20
)

// A spool keeps streams of any length in little memory. It cuts them into chunks
// and stores each distinct chunk once, so that a thousand nodes which print the
// same take the room of one. The zero value is ready for use.
type spool struct {
	mutex    sync.Mutex
	ids      map[[sha256.Size]byte]int32
	chunks   []chunk
	inMemory int
	file     *os.File
	fileSize int64
}

// A chunk is either data, or length bytes at offset in the spool's file.
type chunk struct {
	data   []byte
	offset int64
	length int
}

func (s *spool) store(data []byte) (int32, error) {
	sum := sha256.Sum256(data)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if id, ok := s.ids[sum]; ok {
		return id, nil
	}
	stored := chunk{offset: s.fileSize, length: len(data)}
	if s.inMemory+len(data) <= spoolMemory {
		stored.data = append(stored.data, data...)
		s.inMemory += len(data)
	} else if err := s.appendToFile(data); err != nil {
		return 0, fmt.Errorf("no room for temporary data (TMPDIR chooses the place): %w", err)
	}
	if s.ids == nil {
		s.ids = map[[sha256.Size]byte]int32{}
	}
	s.ids[sum] = int32(len(s.chunks))
	s.chunks = append(s.chunks, stored)
	return s.ids[sum], nil
}

func (s *spool) appendToFile(data []byte) error {
	if s.file == nil {
		file, err := os.CreateTemp("", "muster-spool-")
		if err != nil {
			return err
		}
		// With no name, it goes away however the process ends.
		s.file = file
		if err := os.Remove(file.Name()); err != nil {
			return err
		}
	}
	if _, err := s.file.WriteAt(data, s.fileSize); err != nil {
		return err
	}
	s.fileSize += int64(len(data))
	return nil
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

// A tape is one stream in a spool. Once closed, equal streams have equal chunks.
type tape struct {
	spool  *spool
	chunks []int32
	tail   []byte // the bytes after the last chunk
}

func (t *tape) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), chunkSize-len(t.tail))
		t.tail, rest = append(t.tail, rest[:n]...), rest[n:]
		if len(t.tail) == chunkSize {
			if err := t.cut(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (t *tape) cut() error {
	id, err := t.spool.store(t.tail)
	if err == nil {
		t.chunks, t.tail = append(t.chunks, id), t.tail[:0]
	}
	return err
}

func (t *tape) Close() error {
	if len(t.tail) > 0 {
		if err := t.cut(); err != nil {
			return err
		}
	}
	t.tail = nil
	return nil
}

func (t *tape) empty() bool { return len(t.chunks) == 0 && len(t.tail) == 0 }

// play writes the stream to w. Several goroutines may play one tape.
func (t *tape) play(w io.Writer) error {
	var buffer []byte
	for _, id := range t.chunks {
		t.spool.mutex.Lock()
		stored, file := t.spool.chunks[id], t.spool.file
		t.spool.mutex.Unlock()
		if stored.data == nil {
			if buffer == nil {
				buffer = make([]byte, chunkSize)
			}
			stored.data = buffer[:stored.length]
			if _, err := file.ReadAt(stored.data, stored.offset); err != nil {
				return err
			}
		}
		if _, err := w.Write(stored.data); err != nil {
			return err
		}
	}
	if len(t.tail) == 0 {
		return nil
	}
	_, err := w.Write(t.tail)
	return err
}
