package monitor

import (
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
)

// depth is how much a pass reads again.
type depth int

const (
	depthErrand depth = iota // nothing: an errand has returned
	depthEvent               // what can change by itself
	depthTick                // that, and the refs of active repositories
	depthSweep               // everything
)

// observer holds the channels. It belongs to one goroutine.
type observer struct {
	cfg      config.Config
	want     Options
	oneShot  bool
	daemon   daemonChannel
	registry *registryChannel
	ledger   ledger.Reader
	locator  locator
	repos    map[string]*repoChannel
	rows     map[string]*tracked
	handoffs handoffChannel
	sleep    sleepChannel
	events   eventLog
	focus    string

	sessions    []*claude.Session
	now         Circumstances
	last        Snapshot
	rescueStamp filestamp.Stamp
}

// tracked is the state behind one row.
type tracked struct {
	row    *Row
	log    *logChannel
	branch *branchChannel
	plan   *planChannel
	seen   time.Time
}

func newObserver(cfg config.Config, want Options, oneShot bool) *observer {
	return &observer{
		cfg: cfg, want: want, oneShot: oneShot,
		daemon:   daemonChannel{prober: claude.Prober{Home: cfg.CLI.Home}},
		registry: newRegistryChannel(cfg),
		handoffs: handoffChannel{once: oneShot},
		sleep:    sleepChannel{cache: cacheFile[awake](cachePath(cfg, "awake", ""))},
		ledger:   ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)},
		locator:  locator{}, repos: map[string]*repoChannel{}, rows: map[string]*tracked{},
		now: Circumstances{StallAfter: cfg.StallAfter, ToolStallAfter: cfg.ToolStallAfter},
	}
}

// pass reads the quick channels and judges every row.
func (o *observer) pass(d depth, ledgerChanged bool) *Snapshot {
	s := o.last
	s.At = time.Now()
	if d >= depthEvent {
		o.readRegistry(&s, d == depthSweep)
	}
	if d == depthSweep || ledgerChanged {
		s.Ledger = o.ledger.Read()
	}
	o.now.Now, o.now.Daemon, o.now.RegistryErr = s.At, s.Daemon, s.Registry.Err
	o.now.Woke = o.sleep.read(s.At, proc.Slept(), !o.oneShot)

	rows := o.gather(s.Ledger, d)
	o.inherit(rows, s.Ledger)
	for _, repo := range o.repos {
		if d == depthSweep || d == depthTick && repo.watched {
			repo.recheck()
		}
		repo.used, repo.watched = false, false
	}
	for i := range rows {
		o.read(&rows[i], d)
	}
	s.Rows, s.Repos = o.arrange(rows, s.Ledger), o.usedRepos()
	if !o.oneShot {
		s.Events = o.events.note(&o.last, &s)
	}
	if o.want.Handoffs {
		s.Handoffs = o.handoffs.list(o.cfg, &s, s.altersHandoffs(&o.last))
	}
	o.last = s
	return &s
}

func (o *observer) readRegistry(s *Snapshot, all bool) {
	lock := o.daemon.prober.Lock()
	o.sessions, s.Registry = o.registry.read(all, lock.Alive)
	if !lock.Alive && len(s.Registry.Workers) > 0 { // a daemon may have started them while the registry was being read
		lock = o.daemon.prober.Lock()
	}
	s.Daemon = o.daemon.read(lock, o.sessions, s.At)
	file := rescueFile(o.cfg)
	if stamp := filestamp.Of(string(file)); stamp != o.rescueStamp {
		o.rescueStamp, s.Rescues = stamp, file.load()
	}
}

// read adds the log and the branch to a row, and judges it.
func (o *observer) read(r *Row, d depth) {
	t := o.rows[r.ID]
	if r.Session != nil {
		if t.log == nil && (r.ID == o.focus || restsOnLog(r, t.branch != nil)) {
			t.log = &logChannel{}
		}
		if t.log != nil {
			if r.Log = t.log.reading; d >= depthEvent || r.Log == nil || t.log.screen.Moved.After(r.Log.Moved) {
				r.Log = t.log.read(o.cfg.CLI.Home, r.Session, o.now.Now)
			}
		}
	}
	if t.branch != nil {
		repo, busy := o.repo(r), r.Busy()
		r.Pending = t.branch.observe(r, repo, busy, d >= depthTick, o.now.Now)
		r.Branch = t.branch.reading
		repo.used = true
		working := r.Live() && busy
		// Until its worktree is gone, a row that has landed is watched for a revert on the remote.
		removable := r.Branch != nil && r.Branch.Made && !r.Workspace.Gone
		unlanded := r.Branch != nil && r.Branch.Unlanded()
		repo.watched = repo.watched || working || unlanded || removable
	}
	if !r.isPlan() {
		r.Judgement = Judge(r, o.now)
		r.Pending = r.Pending && r.Verdict != Orphaned && r.Verdict != Unknown
	}
}

// restsOnLog reports whether a session's transcript bears on its verdict. That of most finished ones is never opened.
func restsOnLog(r *Row, hasBranch bool) bool {
	s := r.Session
	inMain := r.Workspace.Own && !r.Workspace.Gone && !r.Workspace.Checkout.Linked()
	owesResult := r.PlanID != "" && !r.Record.Member.Joined
	return s.Live() || s.State == claude.Failed || s.Reported == claude.Blocked ||
		s.State == claude.Stopped && hasBranch ||
		inMain ||
		owesResult
}

func (o *observer) repo(r *Row) *repoChannel {
	common := r.Workspace.Checkout.Common
	if o.repos[common] == nil {
		o.repos[common] = newRepoChannel(o.cfg, r.Workspace.Checkout)
	}
	return o.repos[common]
}

// usedRepos lists the repositories in which a row has a branch, and lets go of the others.
func (o *observer) usedRepos() []Repo {
	maps.DeleteFunc(o.repos, func(_ string, repo *repoChannel) bool { return !repo.used })
	var repos []Repo
	for _, common := range slices.Sorted(maps.Keys(o.repos)) {
		repos = append(repos, o.repos[common].public())
	}
	return repos
}
