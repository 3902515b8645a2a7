package handoff

import (
	"path/filepath"

	"handoff-tui/internal/files"
)

// IsWork reports whether an uncommitted file counts as work, which a handoff does not: neither a memory record, nor
// the handoff or plan in question. Path is relative to the checkout at top, and own is that handoff's absolute path, or
// "". It reads no file.
func IsWork(top, path, own string) bool {
	return !files.Within(path, MemoryDir) && filepath.Join(top, path) != own
}
