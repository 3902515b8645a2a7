package land

import (
	"context"
	"sync"

	"handoff-tui/internal/config"
	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/monitor"
)

// Survey makes the dry runs of many rows from one snapshot, and asks each repository's remotes once. Its methods may be
// called side by side. A run still reads its row afresh.
type Survey struct {
	Snapshot *monitor.Snapshot

	rows    *monitor.RowReader
	mu      sync.Mutex
	remotes map[string]func() (git.Advertised, error) // by repository
	rules   map[string]func() (forge.Rules, error)
}

// NewSurvey takes a snapshot that has the branches of the rows, and of their plans' agents.
func NewSurvey(cfg config.Config, s *monitor.Snapshot) *Survey {
	return &Survey{
		Snapshot: s,
		rows:     &monitor.RowReader{Config: cfg},
		remotes:  map[string]func() (git.Advertised, error){},
		rules:    map[string]func() (forge.Rules, error){},
	}
}

// Landing is Prepare for a row of the snapshot.
func (s *Survey) Landing(ctx context.Context, row *monitor.Row, o Options) (*Landing, error) {
	w, err := s.find(ctx, row)
	if err != nil {
		return nil, safe(err)
	}
	l, err := w.planLanding(ctx, o)
	return l, safe(err)
}

// Cleanup is PrepareCleanup for a row of the snapshot.
func (s *Survey) Cleanup(ctx context.Context, row *monitor.Row, o CleanupOptions) (*Cleanup, error) {
	w, err := s.find(ctx, row)
	if err != nil {
		return nil, safe(err)
	}
	return w.prepareCleanup(ctx, o)
}

func (s *Survey) find(ctx context.Context, row *monitor.Row) (*work, error) {
	if awaitOrphanedGit(ctx, row) {
		return find(ctx, s.rows, row.ID, "")
	}
	w, err := workOf(ctx, s.rows, row, s.Snapshot, "")
	if err == nil {
		w.survey = s
	}
	return w, err
}

// member is the work of a row below this one: an agent of a plan, or an earlier hop.
func (w *work) member(ctx context.Context, row *monitor.Row) (*work, error) {
	if w.survey != nil {
		return w.survey.find(ctx, row)
	}
	return find(ctx, w.rows, row.ID, "")
}

func (w *work) askRemotes(ctx context.Context) (git.Advertised, error) {
	ask := func() (git.Advertised, error) { return w.git.AskRemotes(ctx, w.refs) }
	if s := w.survey; s != nil {
		ask = once(s, s.remotes, w.repo.Common, ask)
	}
	return ask()
}

func (w *work) askRules(ctx context.Context) (forge.Rules, error) {
	ask := func() (forge.Rules, error) { return w.forgeState.forge.Rules(ctx, w.base) }
	if s := w.survey; s != nil {
		ask = once(s, s.rules, w.repo.Common, ask)
	}
	return ask()
}

// once gives the first function that it was given for a repository, made to run only once.
func once[T any](s *Survey, asked map[string]func() (T, error), repo string, ask func() (T, error)) func() (T, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if asked[repo] == nil {
		asked[repo] = sync.OnceValues(ask)
	}
	return asked[repo]
}
