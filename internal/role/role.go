// Package role says which process is the supervisor of a config folder.
//
// The holder describes itself in a file, on which it keeps a lock. The kernel frees that lock when the holder dies, so
// a file that a kill or a reboot has left behind names nobody. The role is never given up first and taken later: a
// process with a better claim puts its own file in place, and the former holder finds that out afterwards.
package role

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"
	"golang.org/x/sys/unix"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
)

// Kind is the sort of process that holds the role.
type Kind string

// The kinds.
const (
	Leaving    Kind = "leaving"    // it is about to exit, and holds on until another has come
	Command    Kind = "command"    // a command that lasts, such as plan
	Background Kind = "background" // handoff-tui supervise
	Dashboard  Kind = "dashboard"  // or status --watch
)

var byRank = []Kind{Leaving, Command, Background, Dashboard}

// Holder is a process that holds the role, or wants to. The zero value is nobody.
type Holder struct {
	Kind    Kind      `json:"kind"`
	PID     int       `json:"pid"`
	Start   string    `json:"start"`
	Since   time.Time `json:"since"`
	Program Program   `json:"program"`

	Suspended bool `json:"-"` // by a signal, so that it does nothing
}

// Program is a binary of handoff-tui.
type Program struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	Written int64  `json:"written"` // Unix nanoseconds
	Inode   uint64 `json:"inode"`
}

// ProgramAt describes the binary that now lies at a path.
func ProgramAt(path, version string) Program {
	stamp := filestamp.Of(path)
	return Program{Path: path, Version: version, Written: stamp.Modified, Inode: stamp.Inode}
}

// Supersedes reports whether it has replaced another binary in place, or is a newer one elsewhere.
func (p Program) Supersedes(old Program) bool {
	if p.Path == old.Path {
		return p.Inode != 0 && (p.Inode != old.Inode || p.Written != old.Written)
	}
	version, oldVersion := "v"+strings.TrimPrefix(p.Version, "v"), "v"+strings.TrimPrefix(old.Version, "v")
	if order := semver.Compare(version, oldVersion); order != 0 && semver.IsValid(version) && semver.IsValid(oldVersion) {
		return order > 0
	}
	return p.Written > old.Written
}

// Active reports whether there is a holder that can act.
func (h Holder) Active() bool { return h.PID != 0 && !h.Suspended }

// Outranks reports whether it may take the role from another.
func (h Holder) Outranks(other Holder) bool {
	switch {
	case !other.Active():
		return true
	case h.Kind == Background && other.Kind == Background:
		return h.Program.Supersedes(other.Program)
	}
	rank := slices.Index(byRank, other.Kind)
	return rank >= 0 && slices.Index(byRank, h.Kind) > rank // a kind of a later release is left alone
}

// File is the path of the file that names the holder.
type File string

// In gives the file in a supervisor's folder.
func In(dir string) File { return File(filepath.Join(dir, "holder.json")) }

// Holder reads who holds the role. It writes nothing.
func (f File) Holder() Holder {
	for {
		before := filestamp.Of(string(f))
		if !before.Exists() {
			return Holder{}
		}
		// A file that was replaced as we opened it has lost its lock, though the role is held.
		if h := f.read(); h.PID != 0 || filestamp.Of(string(f)) == before {
			return h
		}
	}
}

func (f File) read() Holder {
	file, err := os.Open(string(f))
	if err != nil {
		return Holder{}
	}
	defer file.Close()
	if !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return Holder{}
	}
	var h Holder
	if json.NewDecoder(io.LimitReader(file, 1<<16)).Decode(&h) != nil {
		return Holder{}
	}
	info, alive := proc.Alive(h.PID, h.Start)
	h.Suspended = alive && info.Stopped
	return h
}

// Candidate is this process's claim to the role. It is for one goroutine.
type Candidate struct {
	Holder
	file  File
	locks ledger.Ledger
	held  *os.File
	stamp filestamp.Stamp // of the file that is held
}

// NewCandidate takes nothing yet.
func NewCandidate(file File, locks ledger.Ledger, kind Kind, program Program) *Candidate {
	self, _ := proc.Inspect(os.Getpid())
	holder := Holder{Kind: kind, PID: os.Getpid(), Start: self.Start, Program: program}
	return &Candidate{Holder: holder, file: file, locks: locks}
}

// Holds reports whether the role is still ours.
func (c *Candidate) Holds() bool {
	return c.held != nil && filestamp.Of(string(c.file)).Inode == c.stamp.Inode
}

// Take takes the role if nobody has a better claim, and reports whether it is ours.
func (c *Candidate) Take(ctx context.Context) (bool, error) {
	if c.Holds() {
		return true, nil
	}
	c.Release()
	err := c.replace(ctx, func() bool { return c.Outranks(c.file.Holder()) })
	return c.Holds(), err
}

// Leave lets any other process take the role, which stays ours until one does.
func (c *Candidate) Leave(ctx context.Context) error {
	c.Kind = Leaving
	return c.replace(ctx, c.Holds)
}

// Release gives the role up.
func (c *Candidate) Release() {
	if c.held != nil {
		_ = c.held.Close()
		c.held = nil
	}
}

// replace puts our file in place if a condition holds, which is checked again under the lock.
func (c *Candidate) replace(ctx context.Context, allowed func() bool) error {
	const lockTimeout = 3 * time.Second
	if !allowed() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	unlock, err := c.locks.Lock(ctx, string(c.file))
	if err != nil {
		return err
	}
	defer unlock()
	if !allowed() {
		return nil
	}
	file, err := c.write()
	if err != nil {
		return err
	}
	c.Release()
	c.held, c.stamp = file, filestamp.Of(string(c.file))
	return nil
}

// write gives the file open and locked, which renameio cannot do.
func (c *Candidate) write() (*os.File, error) {
	dir := filepath.Dir(string(c.file))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(dir, ".holder-")
	if err != nil {
		return nil, err
	}
	c.Since = time.Now().UTC()
	err = errors.Join(unix.Flock(int(file.Fd()), unix.LOCK_EX), json.NewEncoder(file).Encode(c.Holder))
	if err == nil {
		err = os.Rename(file.Name(), string(c.file))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}
