package tui

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

func (m *model) markedRows() batch.Rows { return batch.Rows{Named: slices.Clone(m.successors.marks)} }

func (m *model) markedHandoffs() []monitor.Listing {
	var listings []monitor.Listing
	for _, path := range m.handoffs.marks {
		listings = append(listings, *m.listing(path))
	}
	return listings
}

func (m *model) stopMarked()    { m.openBatch(noChoices{batch.Stop{Rows: m.markedRows()}}, m.list()) }
func (m *model) dismissMarked() { m.openBatch(noChoices{batch.Dismiss(m.markedHandoffs())}, m.list()) }
func (m *model) cleanupMarked() { m.openBatch(&cleanupChoices{rows: m.markedRows()}, m.list()) }
func (m *model) launchMarked()  { m.openBatch(&launchChoices{handoffs: m.markedHandoffs()}, m.list()) }

func (m *model) landMarked() {
	c := &landChoices{rows: m.markedRows(), gates: typedGates{}, typed: typedGates{}}
	for _, id := range c.rows.Named {
		repo := m.snapshot.Row(id).Workspace.Checkout.Main()
		if _, known := c.gates[repo]; !known {
			c.gates[repo] = m.client.LastChoices(repo).Gate
		}
	}
	m.openBatch(c, m.list())
}

// noChoices is an action that leaves nothing to choose.
type noChoices struct{ fixed batch.Request }

func (c noChoices) request(*model) batch.Request                  { return c.fixed }
func (noChoices) addTo(*model, *box, *batchDryRun, int)           {}
func (noChoices) key(*model, string, *batchDryRun, func()) bool   { return false }
func (noChoices) remember(context.Context, client, batch.Summary) {}

type cleanupChoices struct {
	noChoices
	rows    batch.Rows
	options land.CleanupOptions
}

func (c *cleanupChoices) request(*model) batch.Request {
	return batch.Cleanup{Rows: c.rows, Options: c.options}
}

func canDiscard(dryRun *batchDryRun) bool {
	return slices.ContainsFunc(dryRun.Items, func(item *batch.Item) bool { return item.Discardable })
}

func (c *cleanupChoices) addTo(_ *model, b *box, dryRun *batchDryRun, _ int) {
	b.foot = []line{nil, styled("u brings each back.", muted)}
	if canDiscard(dryRun) {
		b.addHint("D", "discard their work too")
	} else if c.options.Discard {
		b.addHint("D", "keep their work")
	}
}

func (c *cleanupChoices) key(_ *model, key string, dryRun *batchDryRun, changed func()) bool {
	toggles := key == "D" && (c.options.Discard || canDiscard(dryRun))
	if toggles {
		c.options.Discard = !c.options.Discard
		changed()
	}
	return toggles
}

// landChoices lets the user give a gate only where the base names none, so that no committed gate is passed over.
type landChoices struct {
	rows    batch.Rows
	options land.Options
	gates   typedGates // for each repository, the one typed in this dialog or else the remembered one
	typed   typedGates // only those typed in this dialog
}

func (c *landChoices) request(*model) batch.Request {
	request := batch.Land{Rows: c.rows, Options: c.options}
	if !c.options.AllowUngated {
		request.FallbackGates = maps.Clone(c.gates)
	}
	return request
}

func ungatedRepos(dryRun *batchDryRun) []string {
	var repos []string
	for _, item := range dryRun.Items {
		if item.Ungated && !slices.Contains(repos, item.Repo) {
			repos = append(repos, item.Repo)
		}
	}
	return repos
}

func (c *landChoices) addTo(_ *model, b *box, dryRun *batchDryRun, width int) {
	ungated := ungatedRepos(dryRun)
	if len(ungated) > 0 {
		b.hints = append(b.hints, hint{"g", "gate"}, hint{"N", "no gate"})
	}
	b.hints = append(b.hints, hint{"p", "push on/off"}, hint{"P", "pull requests"})
	lacking := slices.IndexFunc(dryRun.Items, func(item *batch.Item) bool {
		return item.Ungated && c.gates[item.Repo] == "" && len(item.LeftOut) > 0 // a pull request needs no gate
	})
	if lacking >= 0 && !c.options.AllowUngated {
		b.foot = noGateFoot("the base of "+filepath.Base(dryRun.Items[lacking].Repo), width)
	}
}

func (c *landChoices) key(m *model, key string, dryRun *batchDryRun, changed func()) bool {
	ungated := ungatedRepos(dryRun)
	switch {
	case key == "g" && len(ungated) > 0:
		c.askForGates(m, ungated, changed)
	case key == "N" && len(ungated) > 0:
		c.options.AllowUngated = !c.options.AllowUngated
		changed()
	case key == "p":
		c.options.NoPush, c.options.By = !c.options.NoPush, ""
		changed()
	case key == "P" && c.options.By == "":
		c.options.NoPush, c.options.By = false, config.ByPullRequest
		changed()
	case key == "P":
		c.options.By = ""
		changed()
	default:
		return false
	}
	return true
}

// askForGates asks about one repository after the other.
func (c *landChoices) askForGates(m *model, repos []string, changed func()) {
	if len(repos) == 0 {
		return
	}
	repo := repos[0]
	m.open(&gateDialog{repo: repo, input: newInput(c.gates[repo]), keep: func(gate string) {
		c.gates[repo], c.typed[repo] = gate, gate
		c.options.AllowUngated = false
		changed()
		c.askForGates(m, repos[1:], changed)
	}})
}

func (c *landChoices) remember(ctx context.Context, to client, _ batch.Summary) {
	c.typed.remember(ctx, to)
}

// gateDialog is where the gate of one repository is typed.
type gateDialog struct {
	repo  string
	input *input
	keep  func(gate string)
}

func (d *gateDialog) box(m *model, width int) box {
	return box{
		title: "Gate in " + m.home.short(d.repo),
		body:  paragraphs("A command that has to pass before each of its rows lands.", plain, width),
		foot:  inputFoot("gate: ", d.input, width),
		hints: []hint{{"enter", "keep"}, {"esc", "undo"}},
	}
}

func (d *gateDialog) paste(msg tea.PasteMsg) { d.input.update(msg) }

func (d *gateDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch key.String() {
	case "esc":
		return false
	case "enter":
		m.close(d)
		d.keep(strings.TrimSpace(d.input.value()))
	default:
		d.input.update(key)
	}
	return true
}

// launchChoices gives each handoff the last model and mode of its repository, unless the user picks others for all.
type launchChoices struct {
	handoffs []monitor.Listing
	picks    agentPicks
}

func (c *launchChoices) request(m *model) batch.Request {
	var request batch.Launch
	for _, l := range c.handoffs {
		agent := agentChoice{picks: &c.picks}
		agent.recall(m, l.Repo, l.Model != "")
		request = append(request, relay.LaunchOptions{
			File:           l.Path,
			FromDashboard:  true,
			Agent:          c.picks.agent,
			Model:          agent.model(),
			PermissionMode: agent.mode(),
		})
	}
	return request
}

// addTo names in the foot every model and mode in force, since the rows that have them may be out of sight.
func (c *launchChoices) addTo(m *model, b *box, dryRun *batchDryRun, width int) {
	var models, modes []string
	for _, item := range dryRun.Included() {
		models, modes = append(models, item.Model), append(modes, item.PermissionMode)
	}
	distinct := func(values []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", ")
	}
	b.foot = (&agentChoice{picks: &c.picks}).foot(m, c.picks.agent, distinct(models), distinct(modes), width)
}

func (c *launchChoices) key(m *model, key string, _ *batchDryRun, changed func()) bool {
	return (&agentChoice{picks: &c.picks}).key(m, key, c.picks.agent, changed)
}

func (c *launchChoices) remember(ctx context.Context, to client, s batch.Summary) {
	seen := map[string]bool{}
	for _, r := range s.In(batch.Done) {
		if !seen[r.Item.Repo] {
			seen[r.Item.Repo] = true
			c.picks.remember(ctx, to, r.Item.Repo)
		}
	}
}
