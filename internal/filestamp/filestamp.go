package filestamp

import (
	"time"

	"golang.org/x/sys/unix"
)

// Stamp identifies one state of a file. The zero value is a file that is missing or cannot be reached.
type Stamp struct {
	Inode    uint64
	Size     int64
	Modified int64 // Unix nanoseconds
}

// Of stamps a file, following links.
func Of(path string) Stamp {
	var s unix.Stat_t
	if unix.Stat(path, &s) != nil {
		return Stamp{}
	}
	return Stamp{Inode: s.Ino, Size: s.Size, Modified: s.Mtim.Nano()}
}

// Exists reports whether the file was there.
func (s Stamp) Exists() bool { return s != Stamp{} }

// Time is when the file was last written.
func (s Stamp) Time() time.Time { return time.Unix(0, s.Modified) }

// Skip is told of a file before it is read, by a name that its reader gives it, and reports whether it may be left out.
type Skip func(name string, stamp Stamp) bool

// Settled reports whether a date is so old that another write would change it. Files are dated by a coarse clock, and
// on some file systems in whole seconds.
func Settled(written, now time.Time) bool {
	tick := 50 * time.Millisecond
	if written.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(written).Abs() >= tick
}
