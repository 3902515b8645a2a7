package batch

import (
	"context"
	"slices"
	"sync/atomic"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

// Rows chooses the rows of a request.
type Rows struct {
	Named   []string        // ids, starts of ids or names, in the order wanted
	Verdict monitor.Verdict // in place of Named: all that have it, the oldest first, but for agents and rejected work
}

// read finds the rows, with their branches if those are wanted. A name that fits no row is an error.
func (choice Rows) read(ctx context.Context, cfg config.Config, branches bool) ([]*monitor.Row, *land.Survey, error) {
	if choice.Verdict != "" {
		return choice.readAll(ctx, cfg)
	}
	s := monitor.Read(ctx, cfg, monitor.About(choice.Named...))
	rows, err := find(s, choice.Named)
	if err == nil && branches {
		ids := make([]string, len(rows))
		for i, r := range rows {
			ids[i] = r.ID
		}
		wanted := func(r *monitor.Row) bool { return slices.Contains(ids, r.ID) || slices.Contains(ids, r.PlanID) }
		s = monitor.Read(ctx, cfg, monitor.Options{Only: &monitor.Interest{Rows: ids}, Branches: wanted})
		rows, err = find(s, ids)
	}
	return rows, land.NewSurvey(cfg, s), err
}

func (choice Rows) readAll(ctx context.Context, cfg config.Config) ([]*monitor.Row, *land.Survey, error) {
	options := monitor.Everything()
	options.Stamps = false
	s := monitor.Read(ctx, cfg, options)
	if why := s.Registry.Err; why != nil {
		return nil, nil, refusal.New("the registry cannot be read ("+why.Cause+")", why.Repair)
	}
	rows := slices.DeleteFunc(slices.Clone(s.Rows), func(r *monitor.Row) bool {
		return r.Verdict != choice.Verdict || r.PlanID != "" || r.Branch.Rejected()
	})
	slices.SortStableFunc(rows, func(a, b *monitor.Row) int { return a.Began().Compare(b.Began()) })
	return rows, land.NewSurvey(cfg, s), nil
}

// find gives each row once.
func find(s *monitor.Snapshot, queries []string) ([]*monitor.Row, error) {
	var rows []*monitor.Row
	for _, query := range queries {
		r, err := s.Find(query)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(rows, r) {
			rows = append(rows, r)
		}
	}
	return rows, nil
}

// itemsOf makes an item of each row, side by side. An error leaves its row out.
func itemsOf(rows []*monitor.Row, action monitor.Action, fill func(*Item, *monitor.Row) error) []*Item {
	items := make([]*Item, len(rows))
	each(len(rows), sideBySide, func(i int) {
		r := rows[i]
		items[i] = &Item{ID: r.ID, Name: r.Name, Repo: r.Workspace.Checkout.Main()}
		if why := r.Can(action); why != nil {
			items[i].LeftOut.Append(why)
		} else if err := fill(items[i], r); err != nil {
			items[i].LeftOut.Append(refusal.Of(err, "try it alone"))
		}
	})
	return items
}

// Land lands rows in turn, so that each is rebased onto the one before it and gated there.
type Land struct {
	Rows
	Options       land.Options
	FallbackGates map[string]string // by repository, for those whose base names no gate
}

// Prepare leaves out a row that is known to conflict, since its landing could only fail.
func (request Land) Prepare(ctx context.Context, cfg config.Config) (*Batch, error) {
	rows, survey, err := request.read(ctx, cfg, true)
	if err != nil {
		return nil, err
	}
	var byPull atomic.Bool
	items := itemsOf(rows, monitor.Land, func(item *Item, r *monitor.Row) error {
		options := request.Options
		options.FallbackGate = request.FallbackGates[item.Repo]
		l, err := survey.Landing(ctx, r, options)
		if err != nil {
			return err
		}
		item.Ungated = l.Ungated
		item.LeftOut.Append(l.Refusals...)
		if len(l.Conflicts) > 0 {
			item.LeftOut.Add(text.Safef("it conflicts with %s in %s", l.Base, text.Some(l.Conflicts)),
				"hand that to the successor with `handoff-tui fix "+r.ID+"`")
		}
		if len(item.LeftOut) > 0 {
			return nil
		}
		if l.Pull != nil {
			byPull.Store(true)
		}
		item.Brief, item.Steps, item.Gates = l.Brief(), l.Steps, l.Gates
		item.Do = func(ctx context.Context, p land.Progress) (Outcome, error) {
			landed, err := l.Run(ctx, p)
			if landed.Commit == "" {
				return Outcome{ID: r.ID, Detail: landed.InReview(), Notes: landed.Notes, InReview: true}, err
			}
			return Outcome{ID: r.ID, Detail: "in " + l.Base + " as " + git.Short(landed.Commit), Notes: landed.Notes}, err
		}
		return nil
	})
	about := "Each is rebased onto the last and gated, and is then torn down."
	if byPull.Load() {
		about = "Each is gated in turn, and is torn down only once it is in its base."
	}
	return &Batch{Verb: Landing, About: about, Items: items, InTurn: true}, ctx.Err()
}

// Cleanup cleans up rows in turn.
type Cleanup struct {
	Rows
	Options land.CleanupOptions
}

// Prepare drops an agent or an earlier hop whose plan or latest hop is among the rows, since it goes with that.
func (request Cleanup) Prepare(ctx context.Context, cfg config.Config) (*Batch, error) {
	rows, survey, err := request.read(ctx, cfg, true)
	if err != nil {
		return nil, err
	}
	isChosen := func(id string) bool { return id != "" && slices.Contains(rows, survey.Snapshot.Row(id)) }
	goesWithAnother := func(r *monitor.Row) bool { return isChosen(r.PlanID) || isChosen(r.FoldedUnder) }
	rows = slices.DeleteFunc(slices.Clone(rows), goesWithAnother)
	items := itemsOf(rows, monitor.Cleanup, func(item *Item, r *monitor.Row) error {
		c, err := survey.Cleanup(ctx, r, request.Options)
		if err != nil {
			return err
		}
		item.LeftOut, item.Discardable = c.Refusals, c.Discardable
		item.Brief, item.Steps = c.Brief(), c.Steps
		item.Do = func(ctx context.Context, p land.Progress) (Outcome, error) {
			notes, err := c.Run(ctx, p)
			return Outcome{ID: r.ID, Notes: notes}, err
		}
		return nil
	})
	return &Batch{Verb: CleaningUp, Items: items, InTurn: true}, ctx.Err()
}

// Stop stops sessions side by side.
type Stop struct{ Rows }

// Prepare says of each session whether a turn is cut short.
func (request Stop) Prepare(ctx context.Context, cfg config.Config) (*Batch, error) {
	rows, _, err := request.read(ctx, cfg, false)
	if err != nil {
		return nil, err
	}
	items := itemsOf(rows, monitor.Stop, func(item *Item, r *monitor.Row) error {
		item.Effect = "stops it between turns"
		if r.Busy() {
			item.Effect = "stops it in the middle of a turn"
		} else if !r.Live() {
			item.Effect = "it has no process, and stays as it is"
		}
		item.Do = func(ctx context.Context, _ land.Progress) (Outcome, error) {
			return Outcome{ID: r.ID}, relay.Stop(ctx, cfg, r)
		}
		return nil
	})
	return &Batch{Verb: Stopping, Items: items}, ctx.Err()
}
