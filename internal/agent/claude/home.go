package claude

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/text/unicode/norm"
)

// Home is the absolute path of the CLI's config folder.
type Home string

// Path joins names below the config folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// Socket is the daemon's control socket. The CLI hashes the folder's path without resolving links.
func (h Home) Socket() string {
	sum := sha256.Sum256([]byte(norm.NFC.String(h.Path())))
	return fmt.Sprintf("/tmp/cc-daemon-%d/%x/control.sock", os.Getuid(), sum[:4])
}
