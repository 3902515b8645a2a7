package monitor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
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
	want     Want
	oneShot  bool
	daemon   daemonChannel
	registry *registryChannel
	ledger   ledger.Reader
	locator  locator
	repos    map[string]*repoChannel
	rows     map[string]*tracked
	handoffs handoffChannel
	events   eventLog
	focus    string

	sessions    []*claude.Session
	now         Circumstances
	last        Snapshot
	rescueStamp filestamp.Stamp
	slept       time.Duration
}

// tracked is the state behind one row.
type tracked struct {
	row    *Row
	log    *logChannel
	branch *branchChannel
	plan   *planChannel
	seen   time.Time
}

func newObserver(cfg config.Config, want Want, oneShot bool) *observer {
	return &observer{
		cfg: cfg, want: want, oneShot: oneShot,
		daemon: daemonChannel{prober: claude.Prober{Home: cfg.CLI.Home}}, registry: newRegistryChannel(cfg),
		handoffs: handoffChannel{once: oneShot}, ledger: ledger.Reader{Ledger: ledger.Ledger(cfg.StateDir)}, locator: locator{}, repos: map[string]*repoChannel{}, rows: map[string]*tracked{},
		now: Circumstances{StallAfter: cfg.StallAfter, ToolStallAfter: cfg.ToolStallAfter},
	}
}

// pass reads the quick channels and judges every row.
func (o *observer) pass(d depth, ledgerChanged bool) *Snapshot {
	s := o.last
	s.At = time.Now()
	o.noteSleep(s.At, d)
	if d >= depthEvent {
		lock := o.daemon.prober.Lock()
		o.sessions, s.Registry = o.registry.read(d == depthSweep, lock.Alive)
		s.Daemon = o.daemon.read(lock, o.sessions, s.At)
		if file := rescueFile(o.cfg); filestamp.Of(string(file)) != o.rescueStamp {
			o.rescueStamp, s.Rescues = filestamp.Of(string(file)), file.load()
		}
	}
	if d == depthSweep || ledgerChanged {
		s.Ledger = o.ledger.Read()
	}
	o.now.Now, o.now.Daemon, o.now.RegistryErr = s.At, s.Daemon, s.Registry.Err

	rows := o.gather(s.Ledger, d)
	o.inherit(rows, s.Ledger)
	for _, repo := range o.repos {
		repo.check, repo.watched = repo.check || d == depthSweep || d == depthTick && repo.watched, false
	}
	for i := range rows {
		o.read(&rows[i], d)
	}
	s.Rows = o.arrange(rows, s.Ledger)
	s.Repos = s.Repos[:0:0]
	for _, common := range slices.Sorted(maps.Keys(o.repos)) {
		s.Repos = append(s.Repos, o.repos[common].public())
	}
	if !o.oneShot {
		s.Events = o.events.note(&o.last, &s)
	}
	if o.want.Handoffs {
		s.Handoffs = o.handoffs.list(o.cfg, &s, o.last.Ledger != s.Ledger || len(o.last.Rows) != len(s.Rows) || lastSeq(o.last.Events) != lastSeq(s.Events))
	}
	o.last = s
	return &s
}

// awake is shared through the cache, so that a one-shot command too can tell that the machine has slept.
type awake struct {
	Slept time.Duration
	Woke  time.Time
}

func (o *observer) noteSleep(now time.Time, d depth) {
	if d < depthTick {
		return
	}
	first, slept := o.last.At.IsZero(), proc.Slept()
	if !first && now.Round(0).Sub(o.last.At.Round(0)) > sleepGap {
		o.now.Woke = now
	}
	if first || (slept-o.slept).Abs() > sleepGap {
		file := cacheFile[awake](cachePath(o.cfg, "awake", ""))
		known := file.load()
		if (slept - known.Slept).Abs() > sleepGap {
			if slept > known.Slept {
				known.Woke = now
			}
			known.Slept = slept
			file.store(known)
		}
		o.slept, o.now.Woke = slept, latest(o.now.Woke, known.Woke)
	}
}

// gather makes a row of each session, and of each record whose session the registry lacks.
func (o *observer) gather(book *ledger.Contents, d depth) []Row {
	records := make(map[string]*ledger.Record, len(book.Records))
	for _, record := range book.Records {
		id := record.ID
		if id == "" { // the launcher has not heard from the CLI, or died first; the prompt holds the key
			if i := slices.IndexFunc(o.sessions, func(s *claude.Session) bool { return strings.Contains(s.Intent, "/"+record.Key+".") }); i >= 0 {
				id = o.sessions[i].ID
			}
		}
		records[id] = record
	}
	rows := make([]Row, 0, len(o.sessions))
	for _, s := range o.sessions {
		if record := records[s.ID]; record == nil || !record.Cleaned || s.Live() {
			rows = append(rows, Row{ID: s.ID, Name: s.Name, Session: s, Record: record})
		}
		delete(records, s.ID)
	}
	for _, record := range book.Records {
		if records[record.ID] == record && record.Started && !record.Cleaned {
			rows = append(rows, Row{ID: record.ID, Name: record.Name, Record: record})
		}
	}
	for i := range rows {
		r := &rows[i]
		t := o.rows[r.ID]
		if t == nil {
			t = &tracked{row: &Row{}}
			o.rows[r.ID] = t
		}
		t.seen, r.Site = o.now.Now, t.row.Site
		if r.Site == nil || r.Record != t.row.Record || moved(t.row.Session, r.Session) || o.unlocated(r.Site) {
			if site := o.locator.site(r.Session, r.Record); r.Site == nil || !site.equal(r.Site) {
				r.Site = &site
			}
		}
		if r.Record != nil && r.Record.Agent != nil {
			r.Under = r.Record.Agent.Plan
		}
	}
	if d == depthSweep || len(o.rows) != len(rows) {
		maps.DeleteFunc(o.rows, func(_ string, t *tracked) bool { return t.seen != o.now.Now })
	}
	return rows
}

func moved(before, now *claude.Session) bool {
	return before != now && (before == nil || now == nil || before.WorktreePath != now.WorktreePath || before.Dir != now.Dir || before.Err != nil)
}

// unlocated reports whether a site's folder may be in another checkout by now.
func (o *observer) unlocated(site *Site) bool {
	c, known := o.locator[site.Dir]
	return !known || !site.Gone && c != site.Checkout || site.Gone && c.Linked()
}

func (s *Site) equal(other *Site) bool {
	return s.Dir == other.Dir && s.Checkout == other.Checkout && s.Gone == other.Gone && s.Own == other.Own && s.Branch == other.Branch &&
		s.Named.Digest == other.Named.Digest
}

// inherit gives work to one row: the one that took it over by a relay, else the newest in that worktree.
func (o *observer) inherit(rows []Row, book *ledger.Contents) {
	heirs := map[string]string{}
	for _, record := range book.Records {
		for _, id := range record.Supersedes {
			if record.Started {
				heirs[id] = record.ID
			}
		}
	}
	owners := map[string]*Row{}
	for i := range rows {
		r := &rows[i]
		if r.Heir = heirs[r.ID]; r.Heir != "" || r.Site.Worktree() == "" {
			continue
		}
		if other := owners[r.Site.Worktree()]; other == nil || outranks(r, other) {
			owners[r.Site.Worktree()] = r
		}
	}
	for i := range rows {
		r, t := &rows[i], o.rows[rows[i].ID]
		owner := owners[r.Site.Worktree()]
		if r.Heir != "" || !r.Site.Own || owner != nil && owner != r {
			t.branch = nil
		} else if t.branch == nil && o.want.Branches != nil && o.want.Branches(r) {
			t.branch = &branchChannel{}
		}
	}
}

// outranks prefers a launch of ours, which knows its scope, to a visitor in the same worktree.
func outranks(r, other *Row) bool {
	if ours := r.Record != nil; ours != (other.Record != nil) {
		return ours
	}
	return r.Began().After(other.Began())
}

// read adds the log and the branch to a row.
func (o *observer) read(r *Row, d depth) {
	t := o.rows[r.ID]
	if s := r.Session; s != nil {
		inMain := r.Site.Own && !r.Site.Gone && !r.Site.Checkout.Linked()
		agent := r.Under != "" && !r.Record.Agent.Joined
		if t.log == nil && (s.Live() || s.State == claude.Failed || s.State == claude.Stopped && t.branch != nil || inMain || agent || r.ID == o.focus) {
			t.log = &logChannel{}
		}
		if t.log != nil {
			if r.Log = t.log.reading; d >= depthEvent || r.Log == nil || t.log.screen.Moved.After(r.Log.Moved) {
				r.Log = t.log.read(o.cfg.CLI.Home, s, o.now.Now)
			}
		}
	}
	if t.branch != nil {
		repo := o.repo(r)
		r.Pending = t.branch.observe(r, repo, r.Busy(), d >= depthTick, o.now.Now)
		r.Branch = t.branch.reading
		repo.watched = repo.watched || r.Live() && r.Busy() || r.Branch != nil && r.Branch.Unlanded()
	}
	if r.Record == nil || r.Record.Plan == nil {
		r.Judgement = Judge(r, o.now)
		r.Pending = r.Pending && r.Verdict != Orphaned && r.Verdict != Unknown
	}
}

func (o *observer) repo(r *Row) *repoChannel {
	common := r.Site.Checkout.Common
	if o.repos[common] == nil {
		o.repos[common] = newRepoChannel(o.cfg, r.Site.Checkout)
	}
	return o.repos[common]
}

// arrange publishes the rows in the order of the table. A row that has not changed keeps its pointer.
func (o *observer) arrange(rows []Row, book *ledger.Contents) []*Row {
	var plans []*Row
	top, agents := make([]*Row, 0, len(rows)), map[string][]*Row{}
	for i := range rows {
		if r := &rows[i]; r.Record != nil && r.Record.Plan != nil {
			plans = append(plans, r)
			agents[r.ID] = []*Row{}
		}
	}
	for i := range rows {
		r := &rows[i]
		if r.Record != nil && r.Record.Plan != nil {
			continue
		}
		if row := o.keep(r); agents[r.Under] != nil {
			agents[r.Under] = append(agents[r.Under], row)
		} else if listed(row, o.oneShot && o.rows[r.ID].branch == nil) {
			top = append(top, row)
		}
	}
	urgency := map[*Row]int{}
	for _, r := range plans {
		o.progress(r, agents[r.ID], book)
		row := o.keep(r)
		agents[r.ID], urgency[row] = row.Plan.rows, rank(row)
		for _, agent := range row.Plan.rows {
			if agent.Verdict != Ready {
				urgency[row] = min(urgency[row], rank(agent))
			}
		}
		top = append(top, row)
	}
	type keyed struct {
		rank int
		at   int64
		row  *Row
	}
	order := make([]keyed, len(top))
	for i, r := range top {
		if order[i] = (keyed{rank(r), r.Began().UnixNano(), r}); r.Plan != nil {
			order[i].rank = urgency[r]
		}
	}
	slices.SortFunc(order, func(a, b keyed) int {
		if c := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.at, a.at)); c != 0 {
			return c
		}
		return cmp.Compare(a.row.ID, b.row.ID)
	})
	top = top[:0]
	for _, k := range order {
		if top = append(top, k.row); k.row.Plan != nil {
			top = append(top, agents[k.row.ID]...)
		}
	}
	return top
}

// listed keeps a successor that has left the registry only while it has work to land, or to clean up after.
func listed(r *Row, unread bool) bool {
	return r.Session != nil || r.Record.Landing != nil || r.Verdict == Ready || r.Verdict == Unknown || r.Heir == "" && (unread || r.Verdict == Landed)
}

func rank(r *Row) int {
	return min(slices.Index(ByUrgency, r.Verdict), slices.Index(ByUrgency, Landed))
}

func (o *observer) keep(r *Row) *Row {
	t := o.rows[r.ID]
	if *t.row != *r {
		t.row = new(*r)
	}
	return t.row
}
