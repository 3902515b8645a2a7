package filestamp

import (
	"os"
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
func Of(path string) Stamp { return at(unix.AT_FDCWD, path) }

func at(dir int, path string) Stamp {
	var s unix.Stat_t
	if unix.Fstatat(dir, path, &s, 0) != nil {
		return Stamp{}
	}
	return Stamp{Inode: s.Ino, Size: s.Size, Modified: s.Mtim.Nano()}
}

// Folder is an open folder. Stamping its files takes half the time that it does by their whole paths.
type Folder struct {
	*os.File
	descriptor int
}

// Open opens a folder, which has to be closed.
func Open(path string) (Folder, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY, 0)
	return Folder{file, int(file.Fd())}, err
}

// Below names a file below the folder.
func (f Folder) Below(name string) File { return File{f.descriptor, name} }

// File is a file that can be stamped for as long as its Folder is open.
type File struct {
	folder int
	name   string
}

// Stamp stamps the file as it is now.
func (f File) Stamp() Stamp { return at(f.folder, f.name) }

// Exists reports whether the file was there.
func (s Stamp) Exists() bool { return s != Stamp{} }

// Time is when the file was last written.
func (s Stamp) Time() time.Time { return time.Unix(0, s.Modified) }

// Settled reports whether a date is so old that another write would change it. Files are dated by a coarse clock, and
// on some file systems in whole seconds.
func Settled(written, now time.Time) bool {
	tick := 50 * time.Millisecond
	if written.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(written).Abs() >= tick
}
