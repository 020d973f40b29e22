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
// same take the space of one. The zero value is ready for use.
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
		return 0, fmt.Errorf("no space for temporary data (TMPDIR chooses the place): %w", err)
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

// A stream is a sequence of bytes in a spool. Once closed, equal streams have equal chunks.
type stream struct {
	spool  *spool
	chunks []int32
	tail   []byte // the bytes after the last chunk
}

func (s *stream) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		n := min(len(rest), chunkSize-len(s.tail))
		s.tail, rest = append(s.tail, rest[:n]...), rest[n:]
		if len(s.tail) == chunkSize {
			if err := s.cut(); err != nil {
				return 0, err
			}
		}
	}
	return len(p), nil
}

func (s *stream) cut() error {
	id, err := s.spool.store(s.tail)
	if err == nil {
		s.chunks, s.tail = append(s.chunks, id), s.tail[:0]
	}
	return err
}

func (s *stream) Close() error {
	if len(s.tail) > 0 {
		if err := s.cut(); err != nil {
			return err
		}
	}
	s.tail = nil
	return nil
}

func (s *stream) empty() bool { return len(s.chunks) == 0 && len(s.tail) == 0 }

// writeTo copies the stream to w. Several goroutines may call it at once.
func (s *stream) writeTo(w io.Writer) error {
	var buffer []byte
	for _, id := range s.chunks {
		s.spool.mutex.Lock()
		stored, file := s.spool.chunks[id], s.spool.file
		s.spool.mutex.Unlock()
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
	if len(s.tail) == 0 {
		return nil
	}
	_, err := w.Write(s.tail)
	return err
}
