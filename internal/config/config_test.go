package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/proc"
)

func load(t *testing.T, text string, variables ...string) (Config, error) {
	t.Helper()
	home := t.TempDir()
	dir := filepath.Join(home, ".config", "handoff-tui")
	if os.MkdirAll(dir, 0o700) != nil || os.WriteFile(filepath.Join(dir, "config.toml"), []byte(text), 0o600) != nil {
		t.Fatal("cannot write the config file")
	}
	return Load(proc.Env{"HOME=" + home}.With(variables...), "/srv/shop")
}

func TestNoConfigIsNeeded(t *testing.T) {
	home := t.TempDir()
	c, err := Load(proc.Env{"HOME=" + home, "XDG_STATE_HOME=relative", "XDG_CACHE_HOME=/var/cache"}, home)
	got := []string{c.StateDir, c.CacheDir}
	want := []string{home + "/.local/state/handoff-tui", "/var/cache/handoff-tui"}
	if err != nil || !reflect.DeepEqual(c.Settings, Defaults()) || !slices.Equal(got, want) {
		t.Errorf("got %q, %+v, %v", got, c.Settings, err)
	}
}

func TestSettingsAreReadAsAnyEditorSavesThem(t *testing.T) {
	want := Defaults()
	want.StallAfter = 90 * time.Second
	want.RemoteEvery = 0
	want.Rescue = false
	const plain = "stall_after = \"1m30s\"\nremote_every = \"0s\"\nrescue = false\n"
	for name, text := range map[string]string{
		"plain": plain, "with a BOM": "\ufeff" + plain, "with CRLF": strings.ReplaceAll(plain, "\n", "\r\n"),
		"in capitals": strings.NewReplacer("stall_after", "Stall_After", "rescue", "RESCUE").Replace(plain),
	} {
		if c, err := load(t, text); err != nil || !reflect.DeepEqual(c.Settings, want) {
			t.Errorf("%s: got %+v, %v", name, c.Settings, err)
		}
	}
}

func TestAFaultySettingIsRefusedWithItsRepair(t *testing.T) {
	for text, want := range map[string]string{
		`stall_afer = "5m"`:          `"stall_afer" is not a setting`,
		`stall_after = 300`:          "with its unit",
		`stall_after = "soon"`:       "correct that line",
		`tool_stall_after = "-5m"`:   "under one second",
		`remote_every = "10ms"`:      "under one second",
		`hop_max = -1`:               "hop_max is negative",
		`alert_command = "say hi"`:   "correct that line",
		`model = "open`:              "correct that line",
		strings.Repeat("#", 1<<20+1): "at most 1 MiB",
	} {
		_, err := load(t, text)
		if err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "config.toml") {
			t.Errorf("%.30s: got %v, want %q", text, err, want)
		}
	}
}

func TestTheEnvironment(t *testing.T) {
	c, err := load(t, "hop_max = 3\nclaude = \"~/bin/claude\"", "ODIN_RELAY_HOP_MAX=5")
	if err != nil || c.HopMax != 5 || c.Claude != c.Env.Get("HOME")+"/bin/claude" {
		t.Errorf("got %+v, %v", c, err)
	}
	for _, variable := range []string{"ODIN_RELAY_HOP_MAX=many", "HOME=here"} {
		name, _, _ := strings.Cut(variable, "=")
		if _, err := load(t, "", variable); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", variable, err)
		}
	}
}

func TestARepositoryCannotChooseWhatRunsUnseen(t *testing.T) {
	for _, line := range []string{`claude = "./mine"`, `permission_mode = "bypassPermissions"`, `alert_command = ["sh"]`} {
		if r, err := ParseRepo("\ufeffbase = \"trunk\"\r\n" + line); err == nil || r.Base != "trunk" {
			t.Errorf("%s: got %+v, %v", line, r, err)
		}
	}
}

func TestRepositorySettingsThatAreNoPlainFileAreNotOpened(t *testing.T) {
	root := t.TempDir()
	if _, err := LoadRepo(root); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(filepath.Join(root, RepoFile), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := LoadRepo(root); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Errorf("got %v", err)
	}
}
