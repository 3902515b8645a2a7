package standin

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"
)

// home is the config folder.
type home string

func findHome() home {
	dir, _ := filepath.Abs(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude")))
	return home(dir)
}

func (h home) path(names ...string) string { return filepath.Join(string(h), filepath.Join(names...)) }

// runtime is a path in the folder of the daemon's sockets.
func (h home) runtime(name string) string {
	sum := sha256.Sum256([]byte(norm.NFC.String(string(h))))
	return filepath.Join(fmt.Sprintf("/tmp/cc-daemon-%d/%x", os.Getuid(), sum[:4]), name)
}

func (h home) socket() string { return h.runtime("control.sock") }

func load[T any](path string) (value T, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

// save replaces a file through a rename. It does not sync: nothing here has to outlive the machine.
func save[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	temp := path + ".tmp." + token(4)
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

func appendLine[T any](path string, value T) error {
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(value), file.Close())
}

// loadLines decodes a file of JSON lines, which may be absent, and passes over those that do not fit.
func loadLines[T any](path string) []T {
	var values []T
	data, _ := os.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		var value T
		if json.Unmarshal([]byte(line), &value) == nil {
			values = append(values, value)
		}
	}
	return values
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}

func now() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

func millis() int64 { return time.Now().UnixMilli() }

func token(size int) string {
	bytes := make([]byte, size)
	_, _ = rand.Read(bytes)
	return hex.EncodeToString(bytes)
}

func uuid() string {
	return token(4) + "-" + token(2) + "-4" + token(2)[1:] + "-8" + token(2)[1:] + "-" + token(6)
}
