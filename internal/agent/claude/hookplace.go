package claude

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

const pluginFlag = "--plugin-dir"

// writePlugin stores a plugin that holds nothing but the hook. Merging the hook into a copy of the user's settings
// would copy their secrets, and would move the rules whose paths are relative to the settings file.
func (b *Backend) writePlugin() error {
	hooks, err := b.hookSettings()
	if err != nil {
		return err
	}
	dir := filepath.Join(b.pluginDir, "hooks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, "hooks.json"), fmt.Appendf(nil, `{"hooks":%s}`, hooks), 0o600)
}

// forbidsPlugin reports whether a launch has failed because an organisation's settings allow no plugin from a folder.
func forbidsPlugin(err error) bool {
	return strings.Contains(err.Error(), pluginFlag) || strings.Contains(err.Error(), "disableSideloadFlags")
}

// socketDir is where running hooks have their sockets. It does not depend on TMPDIR, which two terminals may set
// differently.
func socketDir(stateDir string) string {
	const longestPath, longestName = 103, len("/0a1b2c3d-4194304") // macOS allows less than Linux
	dir := filepath.Join(stateDir, "hooks")
	if len(dir)+longestName <= longestPath {
		return dir
	}
	digest := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("/tmp/handoff-tui-%d-%x", os.Getuid(), digest[:8])
}

// isPrivate reports whether a folder is the user's own and closed to others. Anyone could have made one in /tmp.
func isPrivate(dir string) bool {
	info, err := os.Lstat(dir)
	if err != nil {
		return false
	}
	stat, known := info.Sys().(*syscall.Stat_t)
	return known && int(stat.Uid) == os.Getuid() && info.IsDir() && info.Mode().Perm()&0o077 == 0
}
