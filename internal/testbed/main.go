package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/world"
	"handoff-tui/internal/testbed/fakecodex"
)

// Set by Main before any test runs.
var (
	links   map[string]string // the programs of a bed that New makes, each with the binary behind it
	scratch string            // the machine's folder for temporary files
	carried []string          // what the Go tool tells an instrumented binary
)

// Main is the body of a TestMain. Run under the name claude or codex, or under that of one of programs, the test binary
// acts as that program. Otherwise it runs the tests with a cleared environment and a scratch home.
func Main(m *testing.M, programs map[string]func()) {
	if standin.Invoked() {
		os.Exit(standin.Main(os.Args[1:]))
	}
	name := filepath.Base(os.Args[0])
	if name == fakecodex.Name {
		os.Exit(fakecodex.Main(os.Args[1:]))
	}
	if name == standin.Name {
		fmt.Fprintln(os.Stderr, "testbed: claude was run without", standin.Marker)
		os.Exit(1)
	}
	// A program that runs itself again does so under the test binary's own name.
	runAgain := len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-")
	if runAgain {
		name = strings.TrimSuffix(name, ".test")
	}
	if program := programs[name]; program != nil {
		program()
		os.Exit(0)
	}
	if runAgain {
		fmt.Fprintln(os.Stderr, "testbed: these tests have no program", name)
		os.Exit(1)
	}
	code, err := run(m, programs)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testbed:", err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M, programs map[string]func()) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	links = map[string]string{standin.Name: self}
	for name := range programs {
		links[name] = self
	}
	// By default every process built with -race sleeps for a second as it exits.
	scratch, carried = os.TempDir(), []string{"GORACE=atexit_sleep_ms=0"}
	if dir := os.Getenv("GOCOVERDIR"); dir != "" {
		carried = append(carried, "GOCOVERDIR="+dir)
	}
	root, err := os.MkdirTemp(scratch, "testbed-")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(root) }()
	env, err := world.MakeHome(root)
	if err != nil {
		return 0, err
	}
	os.Clearenv()
	for _, entry := range env.With(carried...) {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			return 0, err
		}
	}
	return m.Run(), nil
}
