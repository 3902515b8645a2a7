package monitor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// Mark is the condition of a channel.
type Mark int

// The marks, from nothing to say to the worst.
const (
	Empty  Mark = iota // nothing to read
	Good               // read, and alive
	Stale              // read, and standing still or out of date
	Broken             // could not be read, or reads as a fault
)

// Glyph is the mark's shape.
func (m Mark) Glyph() string { return [...]string{"·", "●", "○", "✕"}[m] }

// Health is one channel's reading in words.
type Health struct {
	Channel string
	Mark    Mark
	Reading string
	Repair  string
}

func (h Health) String() string {
	return strings.TrimSuffix(h.Channel+": "+h.Reading+" → "+h.Repair, " → ")
}

// Health gives the state of each channel as a whole.
func (s *Snapshot) Health() []Health {
	return []Health{s.DaemonHealth(), s.registryHealth(), s.logHealth(), s.branchHealth()}
}

// DaemonHealth describes the daemon channel.
func (s *Snapshot) DaemonHealth() Health {
	d := s.Daemon
	switch {
	case d.State == DaemonUp:
		return Health{
			"daemon",
			Good,
			strings.TrimSuffix(fmt.Sprintf("up, pid %d, version %s", d.PID, d.Version), ", version "),
			"",
		}
	case d.State == DaemonIdle:
		return Health{"daemon", Empty, "idle: not running, and no session needs it", ""}
	case d.Frozen:
		return Health{
			"daemon",
			Broken,
			fmt.Sprintf("frozen: pid %d is stopped", d.PID),
			fmt.Sprintf("run `kill -CONT %d`", d.PID),
		}
	case d.State == DaemonFrozen:
		return Health{
			"daemon",
			Broken,
			fmt.Sprintf("frozen: pid %d does not answer", d.PID),
			fmt.Sprintf("run `kill -9 %d` with the dashboard open, which starts a new one", d.PID),
		}
	case d.Orphans == 0:
		return Health{
			"daemon",
			Broken,
			"down: it crashed, and its sessions have died",
			"continue them with c, or `handoff-tui continue --all`",
		}
	}
	how := "was stopped"
	if d.Crashed() {
		how = "crashed"
	}
	return Health{
		"daemon",
		Broken,
		fmt.Sprintf("down: it %s under %s; each %s", how, text.Count(d.Orphans, "session"), d.Countdown(s.At)),
		"run `claude agents` now: it starts a daemon that adopts them",
	}
}

func (s *Snapshot) registryHealth() Health {
	r := s.Registry
	switch {
	case r.Err != nil:
		return Health{
			"registry",
			Broken,
			"unreadable: " + ansi.Line(r.Err.Error()),
			"make Claude Code's config folder readable, or set CLAUDE_CONFIG_DIR",
		}
	case r.Distrusted:
		return Health{
			"registry",
			Stale,
			"Claude Code's files disagree with its CLI, so the CLI is polled",
			"upgrade handoff-tui to get the speed back",
		}
	case r.Trouble != "":
		return Health{"registry", Stale, ansi.Line(r.Trouble), "remove a job that stays corrupt with `claude rm ID`"}
	case r.Referee != "":
		return Health{"registry", Stale, ansi.Line(r.Referee), ""}
	case s.Ledger.Err != nil:
		return Health{"registry", Stale, ansi.Line(s.Ledger.Err.Error()), ""}
	case s.Polling != nil:
		return Health{
			"registry",
			Stale,
			"file events are not available, so files are polled: " + ansi.Line(s.Polling.Error()),
			"raise fs.inotify.max_user_watches and max_user_instances",
		}
	case r.Checked.IsZero():
		return Health{"registry", Good, "read from files", ""}
	}
	return Health{"registry", Good, "read from files; the CLI agreed " + text.Age(s.At.Sub(r.Checked)) + " ago", ""}
}

func (s *Snapshot) logHealth() Health {
	read := 0
	for _, r := range s.Rows {
		if r.Log != nil && r.Log.Err != nil {
			return Health{"logs", Broken, ansi.Line(r.Log.Err.Error()), "make that file readable"}
		} else if r.Log != nil && r.Log.Path != "" && r.Live() {
			read++
		}
	}
	if read == 0 {
		return Health{"logs", Empty, "no live session to follow", ""}
	}
	return Health{"logs", Good, "following " + text.Count(read, "transcript"), ""}
}

func (s *Snapshot) branchHealth() Health {
	h := Health{"branches", Empty, "no session has a branch of its own", ""}
	for _, repo := range s.Repos {
		name := ansi.Line(filepath.Base(repo.Main))
		switch {
		case repo.Err != "":
			return Health{"branches", Broken, name + ": " + ansi.Line(repo.Err), ""}
		case repo.RemoteErr != "":
			h = Health{
				"branches",
				Stale,
				fmt.Sprintf("%s: %s cannot be reached: %s", name, ansi.Line(repo.Remote), ansi.Line(repo.RemoteErr)),
				"make `git ls-remote` work there without a prompt, or set remote_every = \"0s\"",
			}
		case h.Mark != Stale:
			h.Mark, h.Reading = Good, "read in "+text.Count(len(s.Repos), "repository")
		}
	}
	for _, r := range s.Rows {
		if r.Branch != nil && r.Branch.Err != nil {
			return Health{
				"branches",
				Broken,
				r.Name + ": " + ansi.Line(r.Branch.Err.Error()),
				"run `git status` in " + ansi.Line(r.Workspace.Dir),
			}
		}
	}
	return h
}

// Marks gives the condition of each channel for one row: daemon, registry, log, branch.
func (s *Snapshot) Marks(r *Row) [4]Mark {
	var daemon, registry, log, branch Mark
	if session := r.Session; session != nil {
		switch {
		case session.Live() && s.Daemon.Healthy():
			daemon = Good
		case session.Live() || r.Cause == CauseDaemon:
			daemon = Broken
		}
		switch {
		case session.Err != nil || s.Registry.Err != nil || r.Verdict == Dead:
			registry = Broken
		case session.Frozen || session.Strange() != "" || restarting(session):
			registry = Stale
		case session.Live():
			registry = Good
		}
	}
	switch {
	case r.Log == nil:
	case r.Log.Err != nil:
		log = Broken
	case r.Verdict == Stalled || r.Verdict == Dead:
		log = Stale
	case r.Log.Path != "" && r.Live():
		log = Good
	}
	switch b := r.Branch; {
	case b == nil:
	case b.Err != nil:
		branch = Broken
	case s.repoOf(r).RemoteErr != "" && b.Unlanded(), r.Busy() && !b.Unlanded():
		branch = Stale
	case b.Unlanded():
		branch = Good
	}
	return [4]Mark{daemon, registry, log, branch}
}

func (s *Snapshot) repoOf(r *Row) Repo {
	for _, repo := range s.Repos {
		if repo.Main == r.Workspace.Checkout.Main() {
			return repo
		}
	}
	return Repo{}
}

// Readings gives what each channel says of one row.
func (s *Snapshot) Readings(r *Row) []Health {
	marks := s.Marks(r)
	return []Health{
		{Channel: "daemon", Mark: marks[0], Reading: s.DaemonHealth().Reading},
		{Channel: "registry", Mark: marks[1], Reading: s.registryReading(r.Session)},
		{Channel: "log", Mark: marks[2], Reading: s.logReading(r.Log)},
		{Channel: "branch", Mark: marks[3], Reading: s.BranchReading(r)},
	}
}

func (s *Snapshot) registryReading(session *claude.Session) string {
	switch {
	case session == nil:
		return "not in the registry"
	case session.Err != nil:
		return ansi.Line(session.Err.Error())
	}
	process := "no process"
	if session.Live() {
		process = fmt.Sprintf("pid %d is %s", session.PID, cmp.Or(session.Status, "starting"))
	}
	return fmt.Sprintf("%s; %s; written %s ago", session.State, process, text.Age(s.At.Sub(session.Updated)))
}

func (s *Snapshot) logReading(log *Activity) string {
	switch {
	case log == nil || log.Path == "" && log.Err == nil:
		return "no transcript"
	case log.Err != nil:
		return ansi.Line(log.Err.Error())
	}
	turn := "the turn is over"
	if len(log.Calls) > 0 {
		turn = "in a call of " + log.Calls[0].Tool
	} else if !log.TurnOver {
		turn = "in mid-turn"
	}
	return fmt.Sprintf("%s; moved %s ago", turn, text.Age(s.At.Sub(log.Moved)))
}

// BranchReading is what the branch channel says of a row.
func (s *Snapshot) BranchReading(r *Row) string {
	b := r.Branch
	switch {
	case r.Workspace.Checkout.Top == "":
		return "not in a git repository"
	case r.Verdict == Queued:
		return "it gets one when it is launched"
	case !r.Workspace.Own:
		return "in the main checkout, whose branch is everybody's"
	case b == nil && r.Pending:
		return "being read"
	case b == nil:
		return "its branch counts for a later session"
	case b.Err != nil:
		return ansi.Line(b.Err.Error())
	case b.Tip == "":
		return "its branch is gone"
	}
	reading := fmt.Sprintf(
		"at %s, %s ahead of %s; read %s ago",
		git.Short(b.Tip),
		text.Count(b.Ahead, "commit"),
		b.Base,
		text.Age(s.At.Sub(b.At)),
	)
	if repo := s.repoOf(r); repo.RemoteErr != "" {
		reading += "; " + repo.Remote + " cannot be reached"
	} else if !repo.Asked.IsZero() {
		reading += fmt.Sprintf("; %s answered %s ago", repo.Remote, text.Age(s.At.Sub(repo.Asked)))
	}
	return ansi.Line(reading)
}
