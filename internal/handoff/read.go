package handoff

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"handoff-tui/ansi"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff/markdown"
)

// Read reads a file. One that cannot be read comes back with a single refusal and no digest.
func Read(path string) Handoff {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	data, err := ReadFile(path)
	h := loaded(path, data, err)
	h.CheckPlanFile()
	if store, _, ok := strings.Cut(path, "/"+MemoryDir+"/handoffs/"); ok && h.Format == Memory {
		h.takeIndexTitle(ReadIndex(store))
	}
	return h
}

// loaded turns what ReadFile gave into a handoff.
func loaded(path string, data []byte, err error) Handoff {
	switch {
	case err == nil:
		h := Parse(path, data)
		h.dropForeignWorktree()
		return h
	case errors.Is(err, fs.ErrNotExist):
		return unreadable(path, "there is no such file",
			"check the path; `handoff-tui handoffs` lists those that were found")
	case errors.Is(err, syscall.ELOOP):
		return unreadable(path, "it is a loop of links", "point the link at a handoff file")
	case errors.Is(err, syscall.EISDIR):
		return unreadable(path, "it is a folder", "name a file in it")
	case errors.Is(err, errIrregular):
		return unreadable(path, "it is a pipe, socket or device, not a file", "save the handoff to a file")
	}
	return unreadable(path, "it cannot be read ("+ansi.Line(err.Error())+")", "check the path and its permissions")
}

// dropForeignWorktree forgets the worktree of notes that were written in a home folder that this machine lacks: like
// their branch, it only says where the writer stood.
func (h *Handoff) dropForeignWorktree() {
	parts := strings.SplitN(h.Worktree, "/", 4)
	inHome := len(parts) == 4 && (parts[1] == "home" || parts[1] == "Users")
	if h.Format != Notes || !inHome {
		return
	}
	if _, err := os.Stat(strings.Join(parts[:3], "/")); errors.Is(err, fs.ErrNotExist) {
		h.Warn(h.WorktreeLine, "the worktree "+markdown.Plain(h.Worktree)+" is on another machine, and is ignored",
			"correct the path, or remove the line")
		h.Worktree, h.WorktreeLine = "", 0
	}
}

var errIrregular = errors.New("not a regular file")

// ReadFile reads a regular file up to one byte past MaxSize. It never waits on a pipe or opens a device.
func ReadFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, syscall.EISDIR
	case !info.Mode().IsRegular():
		return nil, errIrregular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), MaxSize)+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, MaxSize+1))
	return data.Bytes(), err
}

// CheckPlanFile adds a warning if the document names a plan_file that does not exist. Read has done so already.
func (h *Handoff) CheckPlanFile() {
	name := strings.Trim(h.planFile.value(), "`")
	if markdown.IsBlank(name) {
		return
	}
	bases := []string{h.Worktree, filepath.Dir(h.Path)}
	if checkout, ok := git.Locate(filepath.Dir(h.Path)); ok {
		bases = append(bases, checkout.Top, checkout.Main())
	} else if root, _, ok := strings.Cut(h.Path, "/.claude/"); ok {
		bases = append(bases, root)
	}
	path := files.ExpandHome(name, os.Getenv("HOME"))
	if filepath.IsAbs(path) {
		bases = []string{"/"}
	}
	for _, base := range bases {
		if _, err := os.Stat(filepath.Join(base, path)); err == nil && base != "" {
			return
		}
	}
	h.Warn(h.planFile.line, "the plan_file "+markdown.Plain(name)+" does not exist", "correct the path, or write null")
}
