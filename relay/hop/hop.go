package hop

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/carry"
)

const askedByUser = "you asked for it"

// Hop is a dry run: what handing a session off would do, and what speaks against it.
type Hop struct {
	Row    *monitor.Row
	How    string        // in which the handoff is got, in words
	Launch *relay.Launch // from a handoff that stands in for the session's own

	cfg       config.Config
	overrides ledger.Overrides
}

// Prepare works out the hop of a session, given by id or name. It asks no model, and changes nothing.
func Prepare(ctx context.Context, cfg config.Config, query string, overrides ledger.Overrides) (*Hop, error) {
	r, s, err := find(ctx, cfg, query, false)
	if err != nil {
		return nil, err
	}
	if earlier := successorOf(s, r); earlier != nil && !r.HandingOff() {
		return nil, refusal.New(r.Name+" has done nothing since it was handed off to "+earlier.ID, "go on with that one")
	}
	overrides.Carry = slices.Clone(overrides.Carry)
	for i, choice := range overrides.Carry { // another process may take the hop up, in another folder
		if choice != "" && choice != carry.All && choice != carry.None && choice != carry.Auto {
			overrides.Carry[i] = cfg.Absolute(choice)
		}
	}
	p := &Hop{Row: r, How: howAsked(r), cfg: cfg, overrides: overrides}
	h := newHandover(r, askedByUser)
	if r.HandingOff() {
		h, p.How = *r.Handover, "it is handing off already, and that is seen through"
	} else {
		h.Overrides = overrides
	}
	n, err := draftSuccession(ctx, r, h)
	if err != nil {
		return nil, err
	}
	p.Launch = relay.PrepareSuccessorFrom(ctx, cfg, n, s)
	if h.At(ledger.Launching, ledger.Resuming) { // its own launch may be what stands in the way
		p.Launch.Refusals = nil
	}
	return p, nil
}

// find reads the session that is to hand off. For a successor that is being launched, that is its predecessor.
func find(
	ctx context.Context,
	cfg config.Config,
	query string,
	writeOnly bool,
) (*monitor.Row, *monitor.Snapshot, error) {
	r, s, err := monitor.ReadRow(ctx, cfg, query)
	if err == nil && r.HandingOff() && r.Handover.Session != r.ID {
		r, s, err = monitor.ReadRow(ctx, cfg, r.Handover.Session)
	}
	if err != nil {
		return nil, nil, err
	}
	if why := r.Can(monitor.HandOff); why != nil {
		return nil, nil, why
	}
	switch {
	case r.HandingOff() && r.Handover.WriteOnly && !writeOnly:
		return nil, nil, refusal.New(r.Name+" is writing a handoff", "`handoff-tui new --from "+r.ID+"` sees that through")
	case r.HandingOff() && !r.Handover.WriteOnly && writeOnly:
		return nil, nil, refusal.New(r.Name+" is handing off", "`handoff-tui relay --from "+r.ID+"` sees that through")
	case relay.Caller(s) == r && !writeOnly:
		return nil, nil, refusal.New("a session cannot answer while it waits for this command",
			"write the handoff with `handoff-tui new`, and relay that file")
	}
	return r, s, nil
}

// successorOf is the launch that has followed a session's last step, or nil.
func successorOf(s *monitor.Snapshot, r *monitor.Row) *ledger.Record {
	for _, record := range slices.Backward(s.Ledger.Records) {
		idleSince := r.Log == nil || record.At.After(r.Log.Last.At)
		if record.Parent == r.ID && record.Started && !record.Cleaned && idleSince {
			return record
		}
	}
	return nil
}

func howAsked(r *monitor.Row) string {
	switch {
	case answersInTurn(r):
		return "the session gives it after its present step, and is then stopped"
	case r.Interactive():
		return "a copy of the conversation gives it; the session stays as it is"
	}
	return "a copy of the conversation gives it, and the session is stopped"
}

// Facts says who is handed off and where the successor starts. A dry run leads with it.
func (p *Hop) Facts() []relay.Fact {
	facts := []relay.Fact{
		{Label: "from", Value: p.Row.Name + " (" + p.Row.ID + ")"},
		{Label: "handoff", Value: p.How},
	}
	return append(facts, p.Launch.Place()...)
}

// Run hands the session off, or sees its hop through if one is under way. Progress, which may be nil, is told what is
// waited for, and gets the output of the setup commands.
func (p *Hop) Run(ctx context.Context, progress io.Writer) (relay.Started, error) {
	if len(p.Launch.Refusals) > 0 {
		return relay.Started{}, p.Launch.Refusals
	}
	x := &runner{cfg: p.cfg, id: p.Row.ID, patient: true, progress: progress}
	err := x.run(ctx, func(r *monitor.Row, s *monitor.Snapshot) (*ledger.Handover, error) {
		if rival := successorOf(s, r); rival != nil && !r.HandingOff() {
			x.started = relay.Started{ID: rival.ID, NextAction: rival.Handoff.NextAction}
			return nil, nil
		}
		if why := r.Can(monitor.HandOff); why != nil {
			return nil, why
		}
		h := newHandover(r, askedByUser)
		if r.HandingOff() {
			h = *r.Handover
			h.Automatic = false
		}
		if !r.HandingOff() || r.Handover.Automatic {
			h.Overrides = p.overrides
		}
		return &h, nil
	})
	if err = cmp.Or(err, x.failure); err == nil && x.started.ID == "" {
		err = errors.New("no successor was started: " + cmp.Or(x.handover.Why, "the session has only written its handoff"))
	}
	return x.started, err
}

// Write has a session write its handoff, and gives the path. The session goes on with its work.
func Write(ctx context.Context, cfg config.Config, query string, progress io.Writer) (string, error) {
	if cfg.ReadOnly {
		return "", relay.ErrReadOnly
	}
	r, s, err := find(ctx, cfg, query, true)
	if err != nil {
		return "", err
	}
	h := newHandover(r, askedByUser)
	h.WriteOnly = true
	if undisturbed := !answersInTurn(r) || relay.Caller(s) == r; undisturbed && !r.HandingOff() {
		if h.Answer, err = fork(ctx, r, h, progress); err != nil {
			return "", err
		}
		return save(ctx, cfg, r, h)
	}
	x := &runner{cfg: cfg, id: r.ID, patient: true, progress: progress}
	err = x.run(ctx, func(r *monitor.Row, _ *monitor.Snapshot) (*ledger.Handover, error) {
		if why := r.Can(monitor.HandOff); why != nil {
			return nil, why
		}
		if r.HandingOff() {
			h = *r.Handover
		}
		return &h, nil
	})
	if err = cmp.Or(err, x.failure); err == nil && x.handover.Path == "" {
		err = errors.New("no handoff was written: " + x.handover.Why)
	}
	return x.handover.Path, err
}

func newHandover(r *monitor.Row, reason string) ledger.Handover {
	return ledger.Handover{
		Session: r.ID,
		Key:     ledger.NewKey(),
		Stage:   ledger.Asking,
		Began:   time.Now().UTC(),
		Reason:  reason,
		RetryAt: grownContext(r),
	}
}

// draftSuccession is for the dry run of a handover's launch, before there is a handoff.
func draftSuccession(ctx context.Context, r *monitor.Row, h ledger.Handover) (relay.Succession, error) {
	facts, err := gather(ctx, r, h)
	if err != nil {
		return relay.Succession{}, err
	}
	standIn := author.Hop{Session: r.ID, Scope: r.Source().Scope}.Compose(facts)
	return relay.Succession{
		From: r.ID, Key: h.Key, Overrides: h.Overrides, Handoff: handoff.Parse(author.HopPath(facts, h.Key), []byte(standIn)),
	}, nil
}

// checkSuccession says why a handover's launch would be refused.
func checkSuccession(ctx context.Context, cfg config.Config, r *monitor.Row, h ledger.Handover) error {
	n, err := draftSuccession(ctx, r, h)
	if err != nil {
		return err
	}
	return relay.PrepareSuccessor(ctx, cfg, n).Refusals.Err()
}
