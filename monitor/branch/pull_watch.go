package branch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/task"
)

const (
	oneShotPulls = 5 * time.Second // how long a command waits for an answer
	soon         = 2 * time.Second // the pause while the forge is catching up with a push
	triesSoon    = 3
	quietAnswers = 4 // so many answers without a change double the pause
	slowest      = 8 // times remote_every
	mostBranches = 50
)

// Asking is when a forge is asked.
type Asking int

// The ways of asking.
const (
	AskNever   Asking = iota // only what other processes have learnt is shown
	AskWhenDue               // at remote_every
	AskNow                   // once, however lately it was asked
)

// pullWatch follows the pull requests of one repository.
type pullWatch struct {
	located *git.Refs  // from which store was made
	store   *pullStore // nil for a repository that is not on a forge
	err     error      // of locating it
	login   string

	memory pullMemory
	stamp  filestamp.Stamp // of the file when it was last read
	looked bool            // at that file, in this pass

	wanted map[string]want // by the sessions of this pass
	asked  bool            // by this process
}

// want is a branch to ask about.
type want struct {
	question
	rested time.Time // when its session's turn ended
	busy   bool
}

// urgent reports whether an answer is from before the branch came to rest as it is. The session may have opened a pull
// request or pushed to one since.
func (w want) urgent(e pullEntry) bool {
	was := e.Question
	pushedSince := (w.Pushed && !was.Pushed) || was.PublishedAs != w.PublishedAs
	moved := was.Tip != w.Tip || was.Landed != w.Landed || pushedSince
	restedSince := e.At.Before(w.rested) && w.rested.Before(time.Now())
	return !w.busy && (moved || restedSince)
}

// pullOf finds a branch's pull request, and has it watched for as long as the branch is pushed and unlanded. It reports
// whether the first answer about the branch as it now stands is still to come.
func (r *Repo) pullOf(s Subject, reading *Reading) (p *Pull, awaited bool) {
	if r.Refs == nil || reading.Name == "" || reading.Name == r.Refs.Base || reading.Base != r.Refs.Base {
		return nil, false
	}
	w := &r.pulls
	r.lookAtPulls()
	if w.store == nil {
		return nil, false
	}
	entry, q := w.memory.Branches[reading.Name], reading.question()
	open := entry.Pull != nil && entry.Pull.State == forge.Open
	sameWork := entry.Question.Tip == q.Tip
	if reading.UnlandedCommits() == 0 && !sameWork {
		return nil, false
	}
	onRemote := r.Remote.Tips[reading.Name] != "" || r.Refs.Tips[r.Refs.TrackingRef(reading.Name)] != ""
	watched := onRemote || entry.Pull != nil
	if reading.UnlandedCommits() == 0 { // one last question tells whether it was merged
		watched = open && !entry.Question.Landed && q.Landed
	}
	if watched {
		wanted := want{question: q, rested: s.IdleSince, busy: s.Busy}
		if other, shared := w.wanted[reading.Name]; !shared || other.rested.Before(wanted.rested) {
			w.wanted[reading.Name] = wanted
		}
		wanted = w.wanted[reading.Name]
		awaited = r.cfg.RemoteEvery > 0 && w.failure() == nil && wanted.urgent(entry) && time.Now().After(w.memory.NotBefore)
	}
	if !open && entry.Question.Start != q.Start && !sameWork { // that was about earlier work on a branch of this name
		return nil, awaited
	}
	return entry.Pull, awaited
}

// lookAtPulls finds the forge, and what other processes have learnt from it, once in a pass.
func (r *Repo) lookAtPulls() {
	w := &r.pulls
	if w.looked {
		return
	}
	w.looked = true
	if w.located != r.Refs {
		var f forge.Forge
		f, w.err = forge.Locate(r.cfg.Env, *r.Refs)
		if f == nil {
			w.store = nil
		} else if store := newPullStore(r.cfg, r.checkout, f); w.store == nil || store.file != w.store.file {
			*w = pullWatch{store: &store, login: f.Login(), looked: true, wanted: map[string]want{}}
		} else {
			w.store = &store
		}
		w.located = r.Refs
	}
	if w.store == nil {
		return
	}
	if stamp := filestamp.Of(w.store.file.Path); stamp != w.stamp {
		w.stamp = stamp
		if stored := w.store.file.Load(); !w.store.readOnly || stored.Tried.After(w.memory.Tried) || !w.asked {
			r.takePulls(stored)
		}
	}
}

// takePulls keeps the pointer of each pull request that has not changed. It has the remote asked at once about one that
// has been merged, since only the base can prove that.
func (r *Repo) takePulls(m pullMemory) {
	for name, entry := range m.Branches {
		old := r.pulls.memory.Branches[name].Pull
		if samePull(old, entry.Pull) {
			entry.Pull = old
			m.Branches[name] = entry
		} else if entry.Pull != nil && entry.Pull.State == forge.Merged && entry.Pull.Changed.After(r.Remote.Tried) {
			r.Remote.Tried, r.asked = time.Time{}, false
		}
	}
	r.pulls.memory = m
}

// failure is why the forge cannot be asked, or nil. Another process may have failed under another login.
func (w *pullWatch) failure() *refusal.Refusal {
	switch {
	case w.err != nil:
		return refusal.Of(w.err, "")
	case len(w.wanted) == 0 || w.memory.Login != w.login:
		return nil
	}
	return w.memory.Failure
}

// pace is what decides whether a question is due.
type pace struct {
	every   time.Duration
	asking  Asking
	oneShot bool
	first   bool // this process has not asked yet
	login   string
}

func (p pace) due(m pullMemory, wanted map[string]want, now time.Time) bool {
	limited := now.Before(m.NotBefore) && m.NotBefore.Sub(now) <= time.Hour
	otherLogin := m.Login != p.login && (p.first || m.Failure != nil)
	switch {
	case p.asking == AskNow && p.first:
		return true
	case limited:
		return false
	case otherLogin && p.first:
		return true
	case !p.oneShot && now.Sub(m.Tried).Abs() < time.Second: // two processes may see a branch differently for a moment
		return false
	case otherLogin:
		return true
	}
	for name, w := range wanted {
		if m.Failure == nil && w.urgent(m.Branches[name]) {
			return true
		}
	}
	return now.Sub(m.Tried).Abs() >= p.pause(m, wanted)
}

// pause grows after failures and while nothing changes, but not for a command, which somebody is waiting for.
func (p pace) pause(m pullMemory, wanted map[string]want) time.Duration {
	switch {
	case m.Failure == nil && m.Undecided > 0 && m.Undecided <= triesSoon:
		return min(p.every, soon)
	case p.oneShot:
		return p.every
	case m.Failure != nil:
		return backOff(p.every, m.Failures-1)
	}
	for name := range wanted {
		if pull := m.Branches[name].Pull; pull != nil && (pull.Result == forge.Pending || pull.Queued) {
			return min(backOff(p.every, m.Quiet/quietAnswers), 2*p.every)
		}
	}
	return min(backOff(p.every, m.Quiet/quietAnswers), slowest*p.every)
}

// PullsTask asks the forge about all the watched branches in one request, if that is due.
func (r *Repo) PullsTask(now time.Time, asking Asking, oneShot bool) task.Task {
	w := &r.pulls
	if len(w.wanted) == 0 || r.cfg.RemoteEvery == 0 || (oneShot && w.asked) {
		return nil
	}
	p := pace{every: r.cfg.RemoteEvery, asking: asking, oneShot: oneShot, first: !w.asked, login: w.login}
	if !p.due(w.memory, w.wanted, now) {
		return nil
	}
	w.asked = true
	store, known, wanted := *w.store, w.memory, maps.Clone(w.wanted)
	return func(ctx context.Context) func() {
		unlock := store.lock(ctx)
		defer unlock()
		memory := store.file.Load()
		if known.Tried.After(memory.Tried) { // the cache cannot be written
			memory = known
		}
		p.login = store.forge.Login()
		if p.due(memory, wanted, time.Now()) {
			memory = store.refresh(ctx, memory, wanted, p)
		}
		return func() {
			if w.store != nil && w.store.file == store.file {
				w.login = p.login
				r.takePulls(memory)
			}
		}
	}
}

// refresh asks about the branches that have waited longest, and stores the outcome.
func (s pullStore) refresh(ctx context.Context, m pullMemory, wanted map[string]want, p pace) pullMemory {
	if p.oneShot {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, oneShotPulls, errors.New("no answer within "+oneShotPulls.String()))
		defer cancel()
	}
	byLastAnswer := func(a, b string) int { return m.Branches[a].At.Compare(m.Branches[b].At) }
	names := slices.SortedFunc(maps.Keys(wanted), byLastAnswer)
	questions := map[string]question{}
	for _, name := range names[:min(len(names), mostBranches)] {
		questions[name] = wanted[name].question
	}
	entries, pause, err := s.ask(ctx, m.Branches, questions)
	if errors.Is(err, context.Canceled) {
		return m
	}
	m.take(entries)
	m.Tried, m.Login = time.Now(), p.login
	m.NotBefore = m.Tried.Add(pause)
	if err == nil {
		m.Failure, m.Failures = nil, 0
	} else {
		m.Failure = refusal.Of(err, "try again")
		m.Failures++
	}
	s.file.Store(m)
	return m
}
