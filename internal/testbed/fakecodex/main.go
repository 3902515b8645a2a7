package fakecodex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/term"

	"handoff-tui/internal/files"
	"handoff-tui/internal/proc"
)

// Name is the program name under which a test binary acts as the fake.
const Name = "codex"

// Version is the release of the real CLI that the fake imitates.
const Version = "0.177.4"

// Home is the config folder of the Codex of a user's home folder.
type Home string

// HomeOf finds it.
func HomeOf(userHome string) Home { return Home(filepath.Join(userHome, ".codex")) }

// Path joins names below it.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

func (h Home) pidFile() string      { return h.Path("app-server-daemon", "daemon.pid") }
func (h Home) recoveryFile() string { return h.Path("app-server-daemon", "loaded-threads.json") }
func (h Home) socketLink() string   { return h.Path("app-server-control", "app-server-control.sock") }

// Daemon is the pid of the daemon, real or fake, or 0 if none runs.
func (h Home) Daemon() int {
	file := gjson.Parse(read(h.pidFile()))
	pid := int(file.Get("pid").Int())
	start := cmp.Or(file.Get("processIdentity.startTicks").String(), file.Get("processStartTime").Str)
	if _, alive := proc.Alive(pid, start); !alive {
		return 0
	}
	return pid
}

// Main runs one command, given the arguments after the program name, and returns its exit code.
func Main(args []string) int {
	home := HomeOf(os.Getenv("HOME"))
	var err error
	switch command := strings.Join(args, " "); {
	case command == "app-server daemon start":
		err = home.start()
	case command == "app-server daemon restart":
		err = home.restart()
	case command == "app-server --listen unix://":
		err = serve(home)
	case strings.HasPrefix(command, "resume --remote unix:// "):
		err = home.attach(args[len(args)-1])
	default:
		err = errors.New("this is a fake of codex, which does not take: " + command)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func (h Home) start() error {
	if h.Daemon() != 0 {
		return nil
	}
	daemon := proc.Command{Path: proc.Env(os.Environ()).Find(Name), Args: []string{"app-server", "--listen", "unix://"}}
	if err := proc.Detach(daemon); err != nil {
		return err
	}
	if !proc.Until(context.Background(), time.Minute, func() bool { return h.Daemon() != 0 }) {
		return errors.New("no daemon came up")
	}
	return nil
}

// attach shows a thread's last call. As the real one, it asks for a folder outside the thread's own, and cannot be left
// with Ctrl+Z.
func (h Home) attach(id string) error {
	saved := gjson.Parse(read(h.Path("fake", id+".json")))
	if here, _ := os.Getwd(); files.Resolve(here) != saved.Get("Cwd").Str {
		return errors.New("choose a working directory")
	}
	if _, err := term.MakeRaw(0); err != nil {
		return err
	}
	fmt.Print("Would you like to run this?\r\n", saved.Get("Call").Str, "\r\n")
	for key := make([]byte, 1); key[0] != 4; {
		if _, err := os.Stdin.Read(key); err != nil {
			return err
		}
	}
	return nil
}

func (h Home) restart() error {
	if pid := h.Daemon(); pid != 0 {
		if err := proc.End(context.Background(), []int{pid}); err != nil {
			return err
		}
	}
	return h.start()
}
