//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/e2e/mockapi"
	"handoff-tui/internal/testbed"
	"handoff-tui/internal/testbed/fakecodex"
)

const codexConfig = `model_provider = "scripted"
check_for_update_on_startup = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
[analytics]
enabled = false
[sandbox_workspace_write] # a bed lies below /tmp
exclude_slash_tmp = true
exclude_tmpdir_env_var = true
`

// installCodex returns the folder of the pinned Codex, whose daemon needs all of it. Arch is as npm names it.
func installCodex(parent, arch string) (string, error) {
	target := map[string]string{"x64": "x86_64", "arm64": "aarch64"}[arch] + "-unknown-linux-musl"
	return install(filepath.Join(parent, "codex-"+fakecodex.Version),
		"@openai/codex@"+fakecodex.Version, "@openai/codex-linux-"+arch+"/vendor/"+target)
}

// realCodex starts a scripted API for a bed, and gives the program and its config.
func realCodex(t testing.TB, bed *testbed.Bed) (program, config string) {
	api := httptest.NewServer(mockapi.Responses{Home: bed.Home})
	t.Cleanup(func() {
		api.CloseClientConnections()
		_ = api.Config.Close()
	})
	home := bed.CodexHome()
	bed.Write(home.Path("app-server-daemon", "settings.json"),
		`{"updater": {"autoUpdateEnabled": false}, "shutdownGraceSeconds": 1}`)
	// With the package in its place, the first start does not copy 400 MB there.
	packages := home.Path("packages", "app-server-daemon")
	if err := errors.Join(
		os.MkdirAll(packages, 0o700),
		os.Symlink(codexPath, filepath.Join(packages, "current")),
	); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(codexPath, "bin", "codex"), fmt.Sprintf(codexConfig, api.URL)
}
