package send

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/proc"
)

// arrivalTimeout is how long a pane has to show the line, and then to take it.
const arrivalTimeout = 4 * time.Second

func (r Request) toPane(ctx context.Context, name string) (Receipt, error) {
	f, err := compile(r.Filter, r.FilterAddress)
	if err != nil {
		return Receipt{}, err
	}
	d := delivery{tmux: tmux{r.Env, r.Workers}, agents: r.Agents, filters: f, pane: name}
	var note string
	if name == "auto" {
		if d.pane, note, err = d.first(ctx); err != nil {
			return Receipt{}, err
		}
	}
	pane, before, err := d.inspect(ctx)
	if err == nil && before.Draft {
		err = fmt.Errorf("pane %s has unsent text in its prompt: send or clear that first", pane.ID)
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("nothing was sent: %w", err)
	}
	path, err := r.spool(r.folderFor(pane, before))
	if err != nil {
		return Receipt{}, err
	}
	d.pane = pane.ID
	if err := d.enter(ctx, r.line(path), filepath.Base(path)); err != nil {
		return Receipt{}, fmt.Errorf("%w; the handoff is kept in %s", err, path)
	}
	return Receipt{Target: "tmux:" + pane.ID + " (" + pane.Address + ")", Note: note}, nil
}

// folderFor is where a pane can read the file: an agent asks for permission to read outside its own directory.
func (r Request) folderFor(p Pane, s screen) string {
	if _, err := os.Stat(p.Dir); err == nil && len(s.prompt()) > 0 {
		if private, err := author.PrivateFolder(p.Dir); err == nil {
			return private
		}
	}
	return r.Spool
}

// delivery is a line on its way into a pane.
type delivery struct {
	tmux
	agents  agent.Backends
	filters filters
	pane    string
}

// first is the first pane that passes the filters, with a note that names the others.
func (d delivery) first(ctx context.Context) (id, note string, err error) {
	panes, err := d.matching(ctx, d.filters)
	if err != nil {
		return "", "", err
	}
	if len(panes) == 0 {
		return "", "", fmt.Errorf("no other pane matches --filter %q and --filter-address %q: "+
			"start the receiver in tmux, or change the filters", d.filters.command, d.filters.address)
	}
	var others []string
	for _, p := range panes[1:] {
		others = append(others, p.ID+" ("+p.Address+")")
	}
	if len(others) > 0 {
		note = "also matching: " + strings.Join(others, ", ")
	}
	return panes[0].ID, note, nil
}

// inspect reads the pane afresh, and fails unless a key may be pressed in it.
func (d delivery) inspect(ctx context.Context) (Pane, screen, error) {
	p, err := d.named(ctx, d.filters, d.pane)
	if err != nil {
		return p, screen{}, err
	}
	s, err := d.capture(ctx, p.ID)
	switch {
	case err != nil:
	case p.scrolled:
		err = fmt.Errorf("pane %s is in copy mode: press q there, and send again", p.ID)
	case p.synchronized:
		err = fmt.Errorf("pane %s shares its keys with other panes: turn synchronize-panes off, and send again", p.ID)
	case s.dialog() || p.prompting:
		err = fmt.Errorf("pane %s shows a dialog, which Enter would answer: answer it there, and send again", p.ID)
	}
	return p, s, err
}

// enter types a line, and presses Enter only if it shows and the pane is still safe. Mark is its one unique word.
func (d delivery) enter(ctx context.Context, line, mark string) error {
	sees := func(holds func(screen) bool) bool {
		return proc.Until(ctx, arrivalTimeout, func() bool {
			s, err := d.capture(ctx, d.pane)
			return err == nil && holds(s)
		})
	}
	if _, err := d.run(ctx, "send-keys", "-t", d.pane, "-l", "--", line); err != nil {
		return err
	}
	_, tail, _ := strings.Cut(line, mark)
	if !sees(func(s screen) bool { return shows(s.Lines, mark+tail) }) {
		return fmt.Errorf("pane %s did not show the line, so Enter was not pressed: look at the pane", d.pane)
	}
	_, typed, err := d.inspect(ctx)
	if err != nil {
		return fmt.Errorf("the line was typed, but Enter was not pressed: %w", err)
	}
	if _, err := d.run(ctx, "send-keys", "-t", d.pane, "Enter"); err != nil {
		return err
	}
	if !sees(func(s screen) bool { return s.differs(typed) && !shows(s.prompt(), mark) }) {
		return fmt.Errorf("pane %s shows the line but did not take it: press Enter there", d.pane)
	}
	return nil
}
