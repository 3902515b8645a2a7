package monitor

import (
	"log/slog"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/logs"
	"handoff-tui/monitor/registry"
	"handoff-tui/monitor/search"
	"handoff-tui/monitor/workspace"
)

// depth is how much a pass reads again.
type depth int

const (
	depthTask  depth = iota // nothing: a task has returned
	depthEvent              // what can change by itself
	depthTick               // that, and the refs of the repositories that are watched
	depthSweep              // everything
)

// observer holds the channels, and makes snapshots of them. It belongs to one goroutine.
type observer struct {
	cfg     config.Config
	options Options
	oneShot bool
	focus   string // the row on screen

	unjudged bool       // tasks have returned since the last pass
	queued   []*tracked // rows whose branches wait for room to be read

	agents      []*watchedAgent
	repos       map[string]*branch.Repo
	rows        map[string]*tracked
	ledger      ledger.Reader
	locator     workspace.Locator
	search      search.Search
	sleep       sleepDetector
	events      eventLog
	supervision supervision

	drafts        []Row // of the last pass, for the next to write over. What is published is a copy
	sessions      []*agent.Session
	own           ownSessions
	circumstances Circumstances
	last          Snapshot
	found         *search.Result // from which last.Handoffs was made
	rescueStamp   filestamp.Stamp
}

// watchedAgent is the two channels that all the sessions of one backend share.
type watchedAgent struct {
	backend  agent.Backend
	registry agent.Registry
	daemon   *daemon.Channel
	reading  daemon.Reading
}

// tracked is the two channels that one row has to itself, with the row as last published.
type tracked struct {
	row    *Row
	log    *logs.Channel
	branch *branch.Channel
	plan   *planState
	seen   time.Time

	ownsWork bool // the branch of its workspace is its own, and no later session's
}

func newObserver(cfg config.Config, options Options, oneShot bool) *observer {
	o := &observer{
		cfg:         cfg,
		options:     options,
		oneShot:     oneShot,
		repos:       map[string]*branch.Repo{},
		rows:        map[string]*tracked{},
		ledger:      ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)},
		locator:     workspace.Locator{},
		search:      search.Search{Config: cfg, OneShot: oneShot, Polls: search.MustPoll(runtime.GOOS)},
		sleep:       newSleepDetector(cfg.Cache()),
		supervision: newSupervision(cfg),
	}
	o.configure(cfg.Settings)
	for _, backend := range cfg.Agents {
		service, _ := backend.(agent.Daemon)
		channel := daemon.New(backend.Info().Name, service)
		o.agents = append(o.agents, &watchedAgent{backend: backend, registry: backend.NewRegistry(), daemon: channel})
	}
	return o
}

func (o *observer) configure(settings config.Settings) {
	o.cfg.Settings, o.circumstances.OnLimit = settings, settings.OnLimit
	o.circumstances.StallAfter, o.circumstances.ToolStallAfter = settings.StallAfter, settings.ToolStallAfter
	for _, repo := range o.repos {
		repo.AskEvery(settings.RemoteEvery)
	}
	o.found = nil // the ceiling of hops bears on the list of handoffs
}

// pass reads the quick channels and judges every row.
func (o *observer) pass(d depth, ledgerChanged bool) *Snapshot {
	s := o.last
	s.At, o.unjudged = time.Now(), false
	if d >= depthEvent {
		o.readAgents(&s, d == depthSweep)
		o.circumstances.Supervised = o.supervision.read(&s, o.options)
	}
	if d == depthSweep || ledgerChanged {
		s.Ledger = o.ledger.Read()
	}
	o.circumstances.Now, o.circumstances.RegistryErr = s.At, s.Registry.Err
	s.MachineWoke = o.sleep.read(s.At, proc.Slept(), !o.oneShot)
	o.circumstances.MachineWoke = s.MachineWoke

	rows := o.gather(s.Ledger, d)
	o.assignWork(rows, s.Ledger)
	for _, repo := range o.repos {
		watchedAndDue := d == depthTick && repo.Watched()
		if d == depthSweep || watchedAndDue {
			repo.Recheck()
		}
		repo.BeginPass()
	}
	o.openLogs(rows)
	for i := range rows {
		o.read(&rows[i], d)
	}
	s.Rows, s.Repos = o.arrange(rows, s.Ledger), o.usedRepos()
	if d >= depthEvent {
		s.Interactive = o.own.read(o.locator, s.Ledger, o.options.Only, s.At)
	}
	if !o.oneShot {
		s.Events = o.events.note(&s)
	}
	o.listHandoffs(&s)
	logVerdicts(&o.last, &s)
	o.last = s
	return &s
}

// readAgents reads the daemon and the registry of each agent.
func (o *observer) readAgents(s *Snapshot, all bool) {
	listings := make([]agent.Listing, len(o.agents))
	for i, a := range o.agents {
		process := a.daemon.Process()
		listings[i] = a.registry.Read(all, process.Alive)
		if !process.Alive && len(listings[i].Workers) > 0 { // a daemon may have started them during that reading
			process = a.daemon.Process()
		}
		before := a.reading
		a.reading = a.daemon.Read(process, listings[i], s.At)
		if a.reading != before {
			slog.Debug("daemon", "agent", a.reading.Agent, "state", a.reading.State, "process", process)
		}
	}
	s.Daemon, s.OtherDaemons = o.daemons()
	s.Registry, o.sessions = registry.Merge(listings)
	o.own.list(listings)
	if !s.Registry.Equal(o.last.Registry) {
		slog.Debug("registry", "sessions", len(o.sessions), "workers", len(s.Registry.Workers),
			"fallback", s.Registry.Fallback, "error", s.Registry.Err, "problem", s.Registry.Problem)
	}
	file := daemon.Rescues(o.cfg)
	if stamp := filestamp.Of(file.Path); stamp != o.rescueStamp {
		o.rescueStamp, s.Rescues = stamp, file.Load()
	}
}

// daemons gives the reading that most wants attention, and the others that are not idle. Their agents are named, unless
// only the first one's daemon is in use.
func (o *observer) daemons() (worst daemon.Reading, others []daemon.Reading) {
	inUse := func(a *watchedAgent) bool { return a.reading.State != daemon.Idle }
	if !slices.ContainsFunc(o.agents[1:], inUse) {
		return o.agents[0].reading, nil
	}
	for _, a := range o.agents {
		reading := a.reading
		reading.Title = a.backend.Info().Title
		if reading.Worse(worst) {
			worst, reading = reading, worst
		}
		if reading.State != "" && reading.State != daemon.Idle {
			others = append(others, reading)
		}
	}
	return worst, others
}

// openLogs gives a log channel to each row that needs one. Their first readings are the costly ones, so those are made
// side by side.
func (o *observer) openLogs(rows []Row) {
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i := range rows {
		r, t := &rows[i], o.rows[rows[i].ID]
		if r.Session == nil || t.log != nil || (r.ID != o.focus && !needsTranscript(r, t.branch != nil)) {
			continue
		}
		t.log = &logs.Channel{}
		reading.Go(func() error {
			t.log.Read(r.Session, o.circumstances.Now)
			return nil
		})
	}
	_ = reading.Wait()
}

// read adds the channels' readings to a row, and judges it.
func (o *observer) read(r *Row, d depth) {
	t := o.rows[r.ID]
	if s := r.Session; s != nil {
		o.circumstances.Daemon = o.daemonOf(s)
		if t.log != nil {
			if r.Log = t.log.Last(); r.Log == nil || d >= depthEvent {
				r.Log = t.log.Read(s, o.circumstances.Now)
			}
			r.Phase = o.phaseOf(r)
			o.followBranch(t, r) // the log may have shown that its turn is over
		}
	}
	if t.branch != nil {
		r.Pending = t.branch.Observe(r.Subject(), o.repo(r), d >= depthTick, o.circumstances.Now)
		r.Pending = r.Pending || (t.branch.PullAwaited() && o.awaitsForge())
		r.Branch = t.branch.Reading()
	}
	if !r.isPlan() {
		r.Judgement = Judge(r, &o.circumstances)
		r.Pending = r.Pending && r.Verdict != Orphaned && r.Verdict != Unknown
		r.Pending = r.Pending || (r.Session != nil && r.Session.Unconfirmed)
	}
}

// awaitsForge is false for a command, whose last pass has whatever answer it is going to get.
func (o *observer) awaitsForge() bool { return o.options.Pulls != branch.AskNever && !o.oneShot }

func (o *observer) phaseOf(r *Row) agent.Phase {
	return r.Session.State.Phase(agent.Evidence{Log: r.Log, DaemonDown: r.Daemon == daemon.Down, Now: o.circumstances.Now})
}

func (o *observer) daemonOf(s *agent.Session) daemon.Reading {
	i := slices.IndexFunc(o.agents, func(a *watchedAgent) bool { return a.backend == s.Backend })
	return o.agents[i].reading
}

// needsTranscript reports whether a session's transcript bears on its verdict. That of most finished ones is never
// opened.
func needsTranscript(r *Row, hasBranch bool) bool {
	owesResult := r.PlanID != "" && !r.Record.Member.Joined
	switch {
	case r.Live() || r.Workspace.InMainCheckout() || owesResult || r.HandingOff() || r.Handover.At(ledger.Halted):
		return true
	case r.Phase == agent.Stopped:
		return hasBranch
	}
	return r.Phase != agent.Done || r.Session.Result == "" // without a result, it may have been denied a call
}

func (o *observer) repo(r *Row) *branch.Repo {
	common := r.Workspace.Checkout.Common
	if o.repos[common] == nil {
		o.repos[common] = branch.NewRepo(o.cfg, r.Workspace.Checkout)
	}
	return o.repos[common]
}

// usedRepos lists the repositories in which a row has a branch, and lets go of the others.
func (o *observer) usedRepos() []branch.RepoReading {
	maps.DeleteFunc(o.repos, func(_ string, repo *branch.Repo) bool { return !repo.Used() })
	var repos []branch.RepoReading
	for _, common := range slices.Sorted(maps.Keys(o.repos)) {
		repos = append(repos, o.repos[common].Reading())
	}
	return repos
}

func (o *observer) save() {
	if o.options.Stamps {
		branch.ExpireStatuses(o.cfg.Cache())
	}
	for _, repo := range o.repos {
		repo.Save(func(id string) bool { return o.rows[id] != nil || len(o.last.leftOut) > 0 })
	}
}
