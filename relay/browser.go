package relay

import (
	"cmp"
	"errors"
	"runtime"

	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

// ErrNoBrowser is a machine on which no web address can be opened, such as a server.
var ErrNoBrowser = errors.New("no browser is known: set $BROWSER")

// Browse opens a web address in the browser that gh would use, and does not wait for that.
func Browse(cfg config.Config, address string) error {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	command := proc.Command{
		Path: cmp.Or(cfg.Env.Find(opener), cfg.Env.Find("wslview")),
		Args: []string{address},
		Env:  cfg.Env,
	}
	if browser := cmp.Or(cfg.Env.Get("GH_BROWSER"), cfg.Env.Get("BROWSER")); browser != "" {
		command.Path, command.Args = "/bin/sh", []string{"-c", browser + ` "$@"`, "browser", address}
	}
	if command.Path == "" {
		return ErrNoBrowser
	}
	return proc.Detach(command)
}
