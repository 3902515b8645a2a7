package supervise

import (
	"context"
	"fmt"
	"strings"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// followPulls sees each pull request through that was landed with --auto. Every state in which one is found is an
// occasion of its own, so a step that has failed is tried again once something has changed.
func followPulls(s *monitor.Snapshot, _ config.Settings, now time.Time) []action {
	var due []action
	for _, r := range s.Rows {
		if !r.Followed() || r.Pending || r.Branch.PullStale || r.SupersededBy != "" {
			continue
		}
		b, p := r.Branch, r.Pull()
		offersWork := r.Verdict == monitor.Ready || r.Verdict == monitor.InReview
		var a action
		switch {
		case land.OwesChecks(r):
			a = handBack(r)
		case land.HandBackRound(r) > land.MostHandBacks:
			a = stopShort(r, fmt.Sprintf("the checks of %s still fail after %d tries", p.Label(), land.MostHandBacks))
		case offersWork && !r.MayAdvance() && (b.Unpushed() || b.CanMerge(now)):
			a = stopShort(r, strings.Join(b.Cautions(), " · "))
		case r.Verdict == monitor.Landed:
			a = advance(r, "tear down", "its pull request is merged", "could not be torn down")
		case offersWork && b.Unpushed():
			a = advance(r, "push", "it has new commits, in scope and past the gates", "its commits could not be pushed")
		case offersWork && b.CanMerge(now):
			a = advance(r, "merge", p.Label()+" has met the repository's rules", p.Label()+" could not be merged")
		default:
			continue
		}
		a.row, a.entry.Kind = r, activity.PullRequest
		due = append(due, a)
	}
	return due
}

func occasion(step string, r *monitor.Row) string {
	return fmt.Sprintf("pull %s %s %s %d", step, r.ID, r.Branch.Tip, r.Pull().Changed.UnixNano())
}

func handBack(r *monitor.Row) action {
	const did = "was handed the failed checks of %s (%d of %d)"
	return action{
		key: occasion("hand back", r), retries: 2,
		entry: activity.Entry{
			Text:   fmt.Sprintf(did, r.Pull().Label(), land.HandBackRound(r), land.MostHandBacks),
			Reason: strings.Join(r.Branch.PullObstacles(), " · "),
		},
		failure: "could not be handed its failed checks",
		run: func(ctx context.Context, cfg config.Config, entry *activity.Entry) error {
			sent, err := land.HandBackChecks(ctx, cfg, r.ID)
			if !sent {
				entry.Text = ""
			}
			return err
		},
	}
}

// stopShort only says why nothing more is done.
func stopShort(r *monitor.Row, reason string) action {
	return action{
		key:   "pull give up " + r.ID + " " + r.Branch.Tip,
		entry: activity.Entry{Text: "is left to you", Reason: reason},
		run:   func(context.Context, config.Config, *activity.Entry) error { return nil },
	}
}

func advance(r *monitor.Row, step, reason, failure string) action {
	return action{
		key: occasion(step, r), retries: 2,
		entry: activity.Entry{Reason: reason}, failure: failure,
		run: func(ctx context.Context, cfg config.Config, entry *activity.Entry) error {
			did, notes, err := land.Advance(ctx, cfg, r.ID)
			entry.Text, entry.Reason = did, strings.Join(append([]string{reason}, notes...), "; ")
			return err
		},
	}
}
