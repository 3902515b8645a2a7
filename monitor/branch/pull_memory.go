package branch

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/gofrs/flock"

	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
)

// keepPulls is how long a branch is remembered after it was last asked about.
const keepPulls = 30 * 24 * time.Hour

// pullMemory is what a forge has said of a repository. All our processes share it, and so keep to one pace together.
type pullMemory struct {
	Branches map[string]pullEntry

	Tried     time.Time
	NotBefore time.Time // because of the rate limit
	Quiet     int       // answers running that brought no change
	Undecided int       // answers running in which the forge had not caught up with a push
	Failures  int
	Failure   *refusal.Refusal
	Login     string // under which it was tried
}

// pullEntry is the last answer about one branch.
type pullEntry struct {
	Question question
	At       time.Time
	Pull     *Pull // nil if it has none
}

// question is how a branch stood when it was asked about.
type question struct {
	Tip            string
	Start          string // no commit in its history is the work's own
	Base           string
	PublishedAs    string `json:",omitempty"`
	Pushed, Landed bool
}

func (r *Reading) question() question {
	return question{
		Tip:         r.Tip,
		Start:       cmp.Or(r.Span.Start, r.Fork),
		Base:        r.Base,
		PublishedAs: r.PublishedAs,
		Pushed:      r.Pushed,
		Landed:      r.InBase != "",
	}
}

// pullStore asks one repository's forge, and keeps the answers.
type pullStore struct {
	forge    forge.Forge
	git      git.Dir
	file     cache.File[pullMemory]
	readOnly bool
}

func newPullStore(cfg config.Config, checkout git.Checkout, f forge.Forge) pullStore {
	file := cache.For[pullMemory](cfg.Cache(), "pulls", checkout.Common+" "+f.Name())
	return pullStore{forge: f, git: git.Dir(checkout.Main()), file: file, readOnly: cfg.ReadOnly}
}

// AskPull asks a forge for a branch's pull request now, whenever it was last asked, and tells our other processes. It
// gives the reading with the answer.
func AskPull(ctx context.Context, cfg config.Config, c git.Checkout, f forge.Forge, r *Reading) (*Reading, error) {
	store := newPullStore(cfg, c, f)
	entries, pause, err := store.ask(ctx, store.file.Load().Branches, map[string]question{r.Name: r.question()})
	if err != nil {
		return r, err
	}
	unlock := store.lock(ctx)
	defer unlock()
	memory := store.file.Load()
	memory.take(entries)
	memory.Failure, memory.Failures = nil, 0
	memory.NotBefore = time.Now().Add(pause)
	store.file.Store(memory)
	answered := *r
	answered.Pull, answered.PullStale = entries[r.Name].Pull, false
	return &answered, nil
}

// lock goes on without the lock where it cannot be had, which costs at most a second request.
func (s pullStore) lock(ctx context.Context) (unlock func()) {
	const retry = 20 * time.Millisecond
	if s.readOnly {
		return func() {}
	}
	_ = os.MkdirAll(filepath.Dir(s.file.Path), 0o700)
	lock := flock.New(s.file.Path + ".lock")
	ctx, cancel := context.WithTimeout(ctx, oneShotPulls)
	defer cancel()
	_, _ = lock.TryLockContext(ctx, retry)
	return func() { _ = lock.Unlock() }
}

// ask makes one request, and gives an entry for each branch that was answered for.
func (s pullStore) ask(
	ctx context.Context,
	known map[string]pullEntry,
	questions map[string]question,
) (entries map[string]pullEntry, pause time.Duration, err error) {
	var branches []forge.Branch
	for name, q := range questions {
		b := forge.Branch{Name: cmp.Or(q.PublishedAs, name)}
		if p := known[name].Pull; p != nil {
			b.Number = p.Number
		}
		branches = append(branches, b)
	}
	at := time.Now().UTC()
	status, err := s.forge.Status(ctx, branches)
	entries = map[string]pullEntry{}
	for name, q := range questions {
		candidates, answered := status.Pulls[cmp.Or(q.PublishedAs, name)]
		if !answered {
			continue
		}
		entry := pullEntry{Question: q, At: at}
		if p := s.choose(ctx, candidates, entry.Question, known[name]); p != nil {
			entry.Pull = s.describe(ctx, *p, entry, known[name].Pull)
		}
		entries[name] = entry
	}
	return entries, status.Pause, err
}

// choose prefers an open pull request, and of those the one for our base. One that is over counts only if it was about
// this work, since the names of branches are used again.
func (s pullStore) choose(
	ctx context.Context,
	candidates []forge.PullRequest,
	q question,
	before pullEntry,
) *forge.PullRequest {
	preferences := []func(*forge.PullRequest) bool{
		func(p *forge.PullRequest) bool { return p.State == forge.Open && p.Base == q.Base },
		func(p *forge.PullRequest) bool { return p.State == forge.Open },
		func(p *forge.PullRequest) bool {
			followed := before.Pull != nil && before.Pull.Number == p.Number && before.Question.Tip == q.Tip
			if p.Head == q.Tip || followed {
				return true
			}
			return s.holds(ctx, p.Head, q.Tip) && !s.holds(ctx, p.Head, q.Start)
		},
	}
	for _, fits := range preferences {
		for i := range candidates {
			if fits(&candidates[i]) {
				return &candidates[i]
			}
		}
	}
	return nil
}

// holds is false also for a commit that has never been fetched.
func (s pullStore) holds(ctx context.Context, commit, tip string) bool {
	held, _ := s.git.Holds(git.Offline(ctx), commit, tip)
	return held
}

// describe gives the earlier Pull itself if nothing has changed.
func (s pullStore) describe(ctx context.Context, p forge.PullRequest, entry pullEntry, before *Pull) *Pull {
	now := &Pull{PullRequest: p, Ahead: !s.holds(ctx, p.Head, entry.Question.Tip), HeadSeen: entry.At, Changed: entry.At}
	if before == nil || before.Number != p.Number {
		return now
	}
	now.HadChecks = before.HadChecks || before.Result != forge.NoChecks
	if before.Head != p.Head {
		return now
	}
	if before.Ahead == now.Ahead && reflect.DeepEqual(before.PullRequest, p) {
		return before
	}
	now.HeadSeen = before.HeadSeen
	return now
}

// take adds answers, unless it has later ones, and counts whether they brought anything new.
func (m *pullMemory) take(entries map[string]pullEntry) {
	branches := map[string]pullEntry{}
	maps.Copy(branches, m.Branches)
	maps.DeleteFunc(branches, func(_ string, e pullEntry) bool { return time.Since(e.At) > keepPulls })
	changed, undecided := false, false
	for name, entry := range entries {
		old := branches[name]
		if old.At.After(entry.At) && old.At.Before(time.Now()) {
			continue
		}
		branches[name] = entry
		changed = changed || !samePull(old.Pull, entry.Pull) || old.Question != entry.Question
		undecided = undecided || entry.undecided()
	}
	m.Branches = branches
	m.Quiet++
	m.Undecided++
	if changed {
		m.Quiet, m.Undecided = 0, 1
	}
	if !undecided {
		m.Undecided = 0
	}
}

func samePull(a, b *Pull) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Changed.Equal(b.Changed)
}

func (e pullEntry) undecided() bool {
	p := e.Pull
	if p == nil || p.State != forge.Open {
		return false
	}
	lagsBehindPush := e.Question.Pushed && p.Head != e.Question.Tip
	return p.Mergeability == forge.Undecided || lagsBehindPush
}
