package standin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"handoff-tui/internal/standin/github"
)

// Name is the program name under which a binary acts as the stand-in.
const Name = "claude"

// Marker is the entry of the environment without which no binary acts as the stand-in, whatever its name.
const Marker = markerName + "=1"

const markerName = "HANDOFF_STAND_IN"

// Invoked reports whether this process was started as the stand-in, or as its gh: under that name, and with the marker.
func Invoked() bool {
	name := filepath.Base(os.Args[0])
	return (name == Name || name == github.Name) && os.Getenv(markerName) == "1"
}

// Version is the release of the real CLI that the stand-in imitates.
const Version = "2.1.358"

// refusal is an error in the real CLI's own words.
type refusal string

func (r refusal) Error() string { return string(r) }

// Main runs one command, given the arguments after the program name, and returns its exit code.
func Main(args []string) int {
	if filepath.Base(os.Args[0]) == github.Name {
		return github.Main(args)
	}
	if err := dispatch(findHome(), args); err != nil {
		if message := err.Error(); message != "" {
			fmt.Fprintln(os.Stderr, message)
		}
		return 1
	}
	return 0
}

func dispatch(h home, args []string) error {
	is := func(words ...string) bool { return len(args) >= len(words) && slices.Equal(args[:len(words)], words) }
	has := func(flag string) bool { return slices.Contains(args, flag) }
	onJob := map[string]func(id string) error{"attach": h.attach, "logs": h.logs, "stop": h.stop, "rm": h.remove}
	switch {
	case is("--version"), is("-v"):
		fmt.Println(Version + " (Claude Code)")
		return nil
	case is("agents") && has("--json"):
		return h.list(has("--all"))
	case is("agents"):
		return h.agentView()
	case is("daemon", "run"):
		return runDaemon(h)
	case is("daemon", "stop"):
		return h.stopDaemon(has("--keep-workers"))
	case is("worker") && len(args) == 2:
		return runWorker(h, args[1])
	case len(args) == 2 && onJob[args[0]] != nil:
		id, err := h.match(args[1])
		if err != nil {
			return err
		}
		return onJob[args[0]](id)
	case is("-p") && has("--fork-session"):
		return h.fork(args)
	case has("--bg"):
		return h.launch(parseOptions(args))
	}
	const commands = "--bg, -p --fork-session, agents, attach, logs, stop, rm, daemon run and daemon stop"
	return errors.New("this is a stand-in for claude: it takes " + commands)
}
