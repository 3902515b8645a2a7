package tui

import (
	"context"
	"strings"
	"testing"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/hop"
)

func (f *fakeClient) PrepareHop(_ context.Context, id, agent string) (*hopDryRun, error) {
	f.record("%s", strings.TrimSpace("PrepareHop "+id+" "+agent))
	return f.hop, f.readErr
}

func (f *fakeClient) Hop(ctx context.Context, dryRun *hopDryRun) (relay.Started, error) {
	return relay.Started{ID: "d0c5517e"}, f.change(ctx, "Hop %s", dryRun.Row.ID)
}

// withHop presses H on the first row.
func withHop(t *testing.T, adjust func(*hopDryRun)) (*screen, *monitor.Row) {
	s := open(t, fleet(t), 100, 30)
	r := s.successors.row()
	record := ledger.Record{Name: r.Name, Hop: 2, Location: ledger.Location{Dir: "/home/u/shop/coupons"}}
	s.fake.hop = &hopDryRun{Hop: &hop.Hop{Row: r, How: "a copy gives it", Launch: &relay.Launch{Record: record}}}
	adjust(s.fake.hop)
	s.press("H")
	s.called("PrepareHop " + r.ID)
	return s, r
}

func TestHShowsTheHopAndEnterMakesIt(t *testing.T) {
	s, r := withHop(t, func(*hopDryRun) {})
	s.wants("a copy gives it", "shop/coupons")
	s.press("enter")
	s.called("Hop " + r.ID)
	s.wants("off to d0c5517e")
}

func TestARefusedHopIsNotMade(t *testing.T) {
	s, _ := withHop(t, func(d *hopDryRun) { d.Launch.Refusals.Add("hop 8 has reached the ceiling", "raise it") })
	s.press("enter")
	s.called()
	s.wants("reached the ceiling")
}

func TestAHopsSetupIsApprovedFirst(t *testing.T) {
	s, r := withHop(t, func(d *hopDryRun) { d.setup = unapprovedSetup })
	s.press("enter enter")
	s.called()
	s.press("y")
	s.called("ApproveSetup [npm ci]", "Hop "+r.ID)
}
