//go:build e2e && linux

package e2e

import (
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"handoff-tui/e2e/mockapi"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed"
)

// TestMain runs three times: on the machine to prepare, as the sandbox's first process, and inside it for the tests.
// The program name tells which.
func TestMain(m *testing.M) {
	stage := prepare
	switch filepath.Base(os.Args[0]) {
	case initName:
		stage = sandboxInit
	case testsName, standin.Name:
		testbed.Main(m, nil)
	}
	code, err := stage()
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		code = 1
	}
	os.Exit(code)
}

// realBed is a bed with the real CLI, a mock API of its own, and the built handoff-tui.
func realBed(t testing.TB) *testbed.Bed {
	t.Helper()
	api := httptest.NewUnstartedServer(nil)
	t.Cleanup(api.Close) // runs after the bed has ended the sessions that hold requests open
	bed := testbed.With(t, map[string]string{standin.Name: cliPath, "handoff-tui": productPath})
	api.Config.Handler = mockapi.Server{Home: bed.Home}
	api.Start()
	bed.RealCodex = func() (string, string) { return realCodex(t, bed) }
	bed.RealGH = func() string { return connectGH(t, bed) }
	bed.Env = bed.Env.With(
		"ANTHROPIC_BASE_URL="+api.URL,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
	)
	t.Cleanup(func() {
		endStrays(bed.Home)
		api.CloseClientConnections()
	})
	return bed
}

func prepare() (int, error) {
	shared, err := fetchAll()
	if err != nil {
		return 0, err
	}
	work, err := os.MkdirTemp("", "handoff-e2e-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(work) }()
	product := filepath.Join(work, "handoff-tui")
	// It is built as a release is.
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", product, "handoff-tui/cmd/handoff-tui")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("build handoff-tui: %w\n%s", err, out)
	}
	return enterSandbox(work, append(shared, "PRODUCT="+product))
}

// fetchAll gives the paths of what the tests need from elsewhere, as the variables that changeRoot reads.
func fetchAll() ([]string, error) {
	const schemaVersion = "16.0.0"
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	arch := runtime.GOARCH
	if arch == "amd64" {
		arch = "x64"
	}
	parent := filepath.Join(cache, "handoff-tui-e2e")
	cli, cliErr := install(filepath.Join(parent, standin.Version),
		"@anthropic-ai/claude-code@"+standin.Version, "@anthropic-ai/claude-code-linux-"+arch+"/claude")
	schema, schemaErr := install(filepath.Join(parent, "schema-"+schemaVersion),
		"@octokit/graphql-schema@"+schemaVersion, "@octokit/graphql-schema/schema.graphql")
	codex, codexErr := installCodex(parent, arch)
	shared := []string{"CLI=" + cli, "CODEX=" + codex, "SCHEMA=" + schema, "GH=" + filepath.Join(parent, "gh")}
	return shared, errors.Join(cliErr, codexErr, schemaErr)
}

// install returns the path of a file of a pinned npm package, which it fetches into a folder once.
func install(dir, pinned, file string) (string, error) {
	parent, path := filepath.Dir(dir), filepath.Join(dir, "node_modules", file)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", err
	}
	// The folder gets its name only when it is complete, so neither an interrupted run nor a second one sees half of it.
	partial, err := os.MkdirTemp(parent, "partial-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	npm := exec.Command("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", partial, pinned)
	if out, err := npm.CombinedOutput(); err != nil {
		return "", fmt.Errorf("install %s with npm: %w\n%s", pinned, err, out)
	}
	_ = os.Rename(partial, dir) // fails if another run has installed it meanwhile
	_, err = os.Stat(path)
	return path, err
}
