package debuglog

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func start(t *testing.T, stateDir string) string {
	t.Helper()
	before := slog.Default()
	t.Cleanup(func() { slog.SetDefault(before) })
	path, err := Start(stateDir)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm() != 0o600 || info.Size() > maxSize {
		t.Fatalf("%s is %+v: %v", path, info, err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestTokensAreMaskedWhereverTheyAre(t *testing.T) {
	path := start(t, t.TempDir())
	token := "ghp_" + strings.Repeat("a1", 18)
	atTheCut := strings.Repeat(" ", maxValue/2-12) + token + strings.Repeat(" x", maxValue)
	slog.With("bound", token).Debug("message "+token,
		"list", []string{"-H", token},
		"err", errors.New("bad "+token),
		"coloured", token[:6]+"\x1b[0m"+token[6:],
		slog.Group("group", "long", atTheCut))
	log := read(t, path)
	if strings.Contains(log, "a1a1") || strings.Count(log, "[masked]") != 6 || len(log) > 2*maxValue {
		t.Error(log)
	}
}

func TestALongLogKeepsItsEnd(t *testing.T) {
	path := start(t, t.TempDir())
	filler := strings.Repeat(".", maxValue)
	for range 2*maxSize/maxValue + 1 {
		slog.Debug(filler)
	}
	slog.Debug("the end")
	if !strings.Contains(read(t, path), "the end") || len(read(t, path+olderSuffix)) < maxSize/2 {
		t.Error("the latest records are not all kept")
	}
}

func TestOldLogsAreDeleted(t *testing.T) {
	stateDir := t.TempDir()
	dir := filepath.Join(stateDir, "debug")
	err := os.Mkdir(dir, 0o700)
	for i := range 2 * maxFiles {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%02d.log", i)), nil, 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	start(t, stateDir)
	if left, _ := os.ReadDir(dir); len(left) != maxFiles || left[0].Name() != "11.log" {
		t.Errorf("left are %v", left)
	}
}
