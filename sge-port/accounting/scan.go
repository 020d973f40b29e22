package accounting

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"os"
	"strconv"
)

// lineSet finds the lines that a rotation by copying, or an admin's own copy, has left in two files.
type lineSet struct {
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

func newLineSet() lineSet { return lineSet{maphash.MakeSeed(), map[uint64]struct{}{}} }

func (s lineSet) add(line []byte) (isNew bool) {
	before := len(s.hashes)
	s.hashes[maphash.Bytes(s.seed, line)] = struct{}{}
	return len(s.hashes) > before
}

// Scan visits the records that wanted accepts. One that two files hold is visited once.
// What cannot be read is skipped, and each warning names a file with such a fault.
func Scan(files []File, wanted func(*Record) bool, visit func(*Record)) (warnings []string) {
	seen := newLineSet()
	var record Record
	for _, file := range files {
		number, damaged, firstDamaged := 0, 0, 0
		err := file.forward(func(line []byte) {
			if number++; len(bytes.TrimSpace(line)) == 0 || line[0] == '#' && !bytes.ContainsRune(line, '\r') {
				return
			}
			var ok bool
			if record, ok = parseRecord(line); !ok {
				if damaged++; damaged == 1 {
					firstDamaged = number
				}
			} else if wanted(&record) && (len(files) == 1 || seen.add(line)) {
				visit(&record)
			}
		})
		if damaged == 1 {
			warnings = append(warnings, fmt.Sprintf("%s:%d: skipped a line that is not an accounting record", file.Path, firstDamaged))
		} else if damaged > 1 {
			warnings = append(warnings, fmt.Sprintf("%s:%d: skipped this line and %d more that are not accounting records", file.Path, firstDamaged, damaged-1))
		}
		if err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings
}

// clockSlack allows for a node's clock, and for a record that a node sent late.
const clockSlack = 3600

// endedBefore says that the line's run ended well before that time, and so did the runs on the lines above it.
// A node that was cut off reports old runs late, so one line alone is not believed.
func endedBefore(moment func() int64) func(line []byte) bool {
	agreeing := 0
	return func(line []byte) bool {
		if record, ok := parseRecord(line); ok && record.Ended > 0 && record.Ended < moment()-clockSlack {
			agreeing++
		} else {
			agreeing = 0
		}
		return agreeing == 2
	}
}

// RecordsOf gives the records of the job, in no order. submitted is its Unix time, or 0 if that is not known.
// Numbers come round again, so those of an earlier job may be among them.
func (p Paths) RecordsOf(id int, submitted int64) (records []Record, _ error) {
	mark, seen := []byte(":"+strconv.Itoa(id)+":"), newLineSet()
	err := search(p.Accounting, func(line []byte) {
		if !bytes.Contains(line, mark) {
			return
		}
		if record, ok := parseRecord(line); ok && record.ID == id && seen.add(line) {
			records = append(records, record)
			if submitted == 0 && !record.IsPart {
				submitted = record.Submitted
			}
		}
	}, endedBefore(func() int64 { return submitted }))
	return records, err
}

// mostRecent bounds the memory that Recent takes.
const mostRecent = 100_000

// Recent gives the records of at least the last so many jobs, if there are that many since the Unix time. An empty owner is anyone.
func (p Paths) Recent(owner string, jobs int, since int64) (map[int][]Record, error) {
	byID, total, mark, isOld := map[int][]Record{}, 0, []byte(":"+owner), endedBefore(func() int64 { return since })
	seen := newLineSet()
	err := search(p.Accounting, func(line []byte) {
		if !bytes.Contains(line, mark) || total >= 2*mostRecent {
			return
		}
		if record, ok := parseRecord(line); ok && (owner == "" || record.Owner == owner) && max(record.Submitted, record.Ended) >= since && seen.add(line) {
			byID[record.ID], total = append(byID[record.ID], record), total+1
		}
	}, func(last []byte) bool { return len(byID) > jobs || total >= mostRecent || isOld(last) })
	return byID, err
}

// Latest gives the jobs' own records from the end of the file, back to about that Unix time, in no order.
func (p Paths) Latest(since int64) (records []Record, _ error) {
	isOld, seen := endedBefore(func() int64 { return since }), newLineSet()
	err := search(p.Accounting, func(line []byte) {
		if record, ok := parseRecord(line); ok && !record.IsPart && (record.Ended == 0 || record.Ended >= since) && len(records) < 2*mostRecent && seen.add(line) {
			records = append(records, record)
		}
	}, func(last []byte) bool { return len(records) >= mostRecent || isOld(last) })
	return records, err
}

// Files gives the accounting files that are named, or with no name, the cell's with its rotated copies.
func (p Paths) Files(names []string) (files []File, err error) {
	if len(names) == 0 {
		if files, err = Series(p.Accounting); err == nil && len(files) == 0 {
			err = Missing(p.Accounting)
		}
		return files, err
	}
	for _, name := range names {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		} else if info.IsDir() {
			return nil, fmt.Errorf("%s is a directory, not an accounting file", name)
		}
		files = append(files, File{name, info.Size(), info.ModTime()})
	}
	return files, nil
}
