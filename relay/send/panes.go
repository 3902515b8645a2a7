package send

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
)

// DefaultFilter matches the panes that run Claude Code.
const DefaultFilter = "claude"

const toolTimeout = 5 * time.Second

// Pane is a tmux pane. Its text is safe to show.
type Pane struct {
	ID      string // such as %6
	Address string // session:window.pane
	Command string
	Dir     string

	pid          int
	agent        string // the name of the one that has its keyboard, as the registry tells
	prompting    bool   // that agent shows a dialog
	own          bool   // we run in it
	dead         bool
	scrolled     bool // in copy mode, where keys are commands to tmux
	synchronized bool // its keys go to the window's other panes too
}

// tmux is the server that an environment leads to.
type tmux struct {
	env     proc.Env
	workers WorkersFunc // may be nil
}

// WorkersFunc lists the live processes of the agents.
type WorkersFunc func() []agent.Worker

// noteAgent finds the agent that has the pane's keyboard. The pane's own command may be that of a wrapper, or on
// macOS the agent's version number.
func (p *Pane) noteAgent(workers []agent.Worker) {
	for _, w := range workers {
		if !w.Interactive || !proc.HasKeyboard(w.PID, p.pid) {
			continue
		}
		p.agent, p.prompting = w.Agent, w.Prompting
	}
}

func (t tmux) run(ctx context.Context, args ...string) (string, error) {
	path := t.env.Find("tmux")
	if path == "" {
		return "", errors.New("tmux is not installed: install it, or send to clipboard, file:PATH or session:ID")
	}
	args = append([]string{"-u"}, args...)
	out, err := proc.Run(ctx, proc.Command{Path: path, Args: args, Env: t.env, Timeout: toolTimeout})
	return string(out), err
}

func (t tmux) panes(ctx context.Context) ([]Pane, error) {
	const separator = "::|::" // some versions rewrite a tab
	columns := []string{"#{pane_id}", "#{pane_pid}", "#{pane_dead}", "#{pane_in_mode}", "#{pane_synchronized}",
		"#{session_name}:#{window_index}.#{pane_index}", "#{pane_current_command}", "#{s/\n/ /:pane_current_path}"}
	out, err := t.run(ctx, "list-panes", "-a", "-F", strings.Join(columns, separator))
	if proc.ExitCode(err) > 0 {
		return nil, fmt.Errorf("no tmux server answers (%w): start the receiver in tmux, or send to clipboard or file:PATH",
			err)
	} else if err != nil {
		return nil, err
	}
	var workers []agent.Worker
	if t.workers != nil {
		workers = t.workers()
	}
	var panes []Pane
	ancestors := proc.Lineage(os.Getpid())
	for line := range strings.Lines(out) {
		if f := strings.SplitN(line, separator, len(columns)); len(f) == len(columns) {
			pid, _ := strconv.Atoi(f[1])
			panes = append(panes, Pane{
				ID:           ansi.Line(f[0]),
				Address:      ansi.Line(f[5]),
				Command:      ansi.Line(f[6]),
				Dir:          ansi.Line(f[7]),
				pid:          pid,
				own:          f[0] == t.env.Get("TMUX_PANE") || slices.Contains(ancestors, pid),
				dead:         f[2] == "1",
				scrolled:     f[3] != "0",
				synchronized: f[4] == "1",
			})
			panes[len(panes)-1].noteAgent(workers)
		}
	}
	return panes, nil
}

type filters struct{ command, address *regexp.Regexp }

func compile(filter, filterAddress string) (f filters, err error) {
	if f.command, err = regexp.Compile(cmp.Or(filter, DefaultFilter)); err != nil {
		return f, fmt.Errorf("correct --filter: %w", err)
	}
	if f.address, err = regexp.Compile(filterAddress); err != nil {
		return f, fmt.Errorf("correct --filter-address: %w", err)
	}
	return f, nil
}

// reject gives the reason why a pane cannot receive, or nil.
func (f filters) reject(p Pane) error {
	runsWantedAgent := p.agent != "" && f.command.MatchString(p.agent)
	switch {
	case p.own:
		return fmt.Errorf("pane %s is the sender's own: name another", p.ID)
	case p.dead:
		return fmt.Errorf("the program in pane %s has ended: start the receiver again, or name another pane", p.ID)
	case !f.command.MatchString(p.Command) && !runsWantedAgent:
		return fmt.Errorf("pane %s runs %s, which does not match --filter %q, and a shell would execute the line: "+
			"name another pane, or change the filter", p.ID, p.Command, f.command)
	case !f.address.MatchString(p.Address):
		return fmt.Errorf("pane %s is %s, which does not match --filter-address %q: "+
			"name another pane, or change the filter", p.ID, p.Address, f.address)
	}
	return nil
}

// Panes lists the panes that pass both filters, without our own.
func Panes(ctx context.Context, env proc.Env, workers WorkersFunc, filter, filterAddress string) ([]Pane, error) {
	f, err := compile(filter, filterAddress)
	if err != nil {
		return nil, err
	}
	return tmux{env, workers}.matching(ctx, f)
}

func (t tmux) matching(ctx context.Context, f filters) ([]Pane, error) {
	panes, err := t.panes(ctx)
	seen := map[string]bool{} // a window may be linked into several sessions
	return slices.DeleteFunc(panes, func(p Pane) bool {
		drop := seen[p.ID] || f.reject(p) != nil
		seen[p.ID] = seen[p.ID] || !drop
		return drop
	}), err
}

// named finds a pane by its exact id or address. Given the name, tmux would settle for the nearest match.
func (t tmux) named(ctx context.Context, f filters, name string) (Pane, error) {
	panes, err := t.panes(ctx)
	if err != nil {
		return Pane{}, err
	}
	err = fmt.Errorf("there is no pane %q: see `tmux list-panes -a`, or send to tmux:auto", name)
	for _, p := range panes {
		if p.ID == name || p.Address == name {
			if err = f.reject(p); err == nil {
				return p, nil
			}
		}
	}
	return Pane{}, err
}
