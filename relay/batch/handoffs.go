package batch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

// Launch launches handoffs side by side.
type Launch []relay.LaunchOptions

// Prepare leaves out a handoff that would start where an earlier one of the batch does.
func (request Launch) Prepare(ctx context.Context, cfg config.Config) (*Batch, error) {
	b := &Batch{Verb: Launching, Items: make([]*Item, len(request))}
	launches := make([]*relay.Launch, len(request))
	prepare := relay.LaunchPreparer(ctx, cfg)
	each(len(request), sideBySide, func(i int) { launches[i] = prepare(request[i]) })
	firstIn := map[string]string{}
	for i, l := range launches {
		item := launchItem(l)
		b.Items[i] = item
		switch place := l.Contested(); {
		case place == "" || len(item.LeftOut) > 0:
		case firstIn[place] != "":
			item.LeftOut.Add(firstIn[place]+" starts in the same folder or on the same branch", "launch it afterwards")
		default:
			firstIn[place] = item.Name
		}
	}
	return b, ctx.Err()
}

func launchItem(l *relay.Launch) *Item {
	r := l.Record
	item := &Item{ID: l.Handoff.Path, Name: l.Handoff.Title, Repo: r.Repo, LeftOut: l.Refusals, Setup: l.Setup()}
	item.Model, item.PermissionMode = cmp.Or(r.Model, "default"), cmp.Or(r.PermissionMode, "default")
	item.Effect = text.Safef("%s, in %s", r.Branch, l.Where)
	if r.Branch == "" {
		item.Effect = text.Safef("in %s", r.Dir)
	}
	for _, w := range l.Warnings {
		item.Warnings = append(item.Warnings, w.Cause)
	}
	if len(r.Supersedes) > 0 {
		item.Warnings = append(item.Warnings, "it replaces "+text.Several(r.Supersedes))
	}
	if carried := l.Files.Carried(); len(carried) > 0 {
		item.Warnings = append(item.Warnings, "it carries your uncommitted "+ansi.Line(strings.Join(carried, ", ")))
	}
	for _, f := range slices.Concat(l.Facts(), l.FileFacts(), l.Details()) {
		item.Steps = append(item.Steps, fmt.Sprintf("%s: %s", f.Label, f.Value))
	}
	item.Do = func(ctx context.Context, p land.Progress) (Outcome, error) {
		started, err := l.Run(ctx, p.Output)
		return Outcome{ID: started.ID, Detail: "as " + started.ID, Notes: started.Notes}, err
	}
	return item
}

// Dismiss hides handoffs from the list.
type Dismiss []monitor.Listing

// Prepare reads nothing.
func (request Dismiss) Prepare(_ context.Context, cfg config.Config) (*Batch, error) {
	b := &Batch{Verb: Dismissing, InTurn: true}
	for _, l := range request {
		item := &Item{ID: l.Path, Name: l.Title, Repo: l.Repo}
		item.Effect = text.Safef("hides %s, and leaves the file alone", l.Path)
		item.Do = func(context.Context, land.Progress) (Outcome, error) { return Outcome{}, relay.Dismiss(cfg, l, true) }
		b.Items = append(b.Items, item)
	}
	return b, nil
}
