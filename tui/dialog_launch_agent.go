package tui

import (
	"cmp"
	"context"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
)

// agentPicks is what the user has picked in a dialog. A nil value has not been touched, and "" is the default.
type agentPicks struct {
	agent       string // "" if none was picked
	model, mode *string
	owner       string // the agent whose model and mode those are, as ledger.Choices names it
}

// agentChoice is the agent, the model and the permission mode of a launch or a plan.
type agentChoice struct {
	picks *agentPicks
	last  ledger.Choices // in its repository, as far as they apply
}

func (c *agentChoice) model() string { return *cmp.Or(c.picks.model, &c.last.Model) }
func (c *agentChoice) mode() string  { return *cmp.Or(c.picks.mode, &c.last.PermissionMode) }

// ownerName is "" for the first agent, as in the choices of releases that had no other.
func (m *model) ownerName(name string) string {
	if len(m.cfg.Agents) < 2 {
		return ""
	}
	if backend := relay.AgentFor(m.cfg, name); backend != m.cfg.Agents[0] {
		return backend.Info().Name
	}
	return ""
}

// recall takes up a repository's last choices if they were made for this agent, and reports whether that changes
// anything. A model that the document itself names is not overridden.
func (c *agentChoice) recall(m *model, repo string, namesModel bool) (changed bool) {
	model, mode := c.model(), c.mode()
	if c.last = m.client.LastChoices(repo); c.last.Agent != m.ownerName(c.picks.agent) {
		c.last = ledger.Choices{}
	}
	if namesModel {
		c.last.Model = ""
	}
	return model != c.model() || mode != c.mode()
}

// remember stores the model and the mode as a repository's last choices. The agent is chosen anew each time.
func (p agentPicks) remember(ctx context.Context, c client, repo string) {
	if p.model == nil && p.mode == nil {
		return
	}
	c.Remember(ctx, repo, func(last *ledger.Choices) {
		if last.Agent != p.owner {
			last.Agent, last.Model, last.PermissionMode = p.owner, "", ""
		}
		last.Model = *cmp.Or(p.model, &last.Model)
		last.PermissionMode = *cmp.Or(p.mode, &last.PermissionMode)
	})
}

func settingLines(key, label string, value line, width int) []line {
	return indent(line{{key, title}, {" " + label, muted}}.fit(labelWidth), value.wrap(width-labelWidth, 0))
}

// agentFoot starts a dialog's foot. It names the agent if there is a choice of one.
func (m *model) agentFoot(name string, width int) []line {
	if !m.snapshot.Registry.Several {
		return []line{nil}
	}
	value := styled(relay.AgentFor(m.cfg, name).Info().Title, strong)
	return append([]line{nil}, settingLines("a", "agent", value, width)...)
}

// pickAgent opens the list of agents, if more than one is installed.
func (m *model) pickAgent(current string, picked func(name string)) bool {
	if !m.snapshot.Registry.Several {
		return false
	}
	var options []pickerOption
	for _, backend := range m.cfg.Agents {
		options = append(options, pickerOption{backend.Info().Name, backend.Info().Name, backend.Info().Title})
	}
	m.pick("Agent", options, relay.AgentFor(m.cfg, current).Info().Name, func(name string) {
		if err := m.cfg.Agents.Check(name); err != nil {
			m.fail(err)
			return
		}
		picked(name)
	})
	return true
}

// foot shows the values in force. It never scrolls, so that nothing remembered is used unseen.
func (c *agentChoice) foot(m *model, backend, model, mode string, width int) []line {
	setting := func(key, label, value string, remembered bool) []line {
		l := line{{cmp.Or(value, "default"), strong}}
		if remembered {
			l = append(l, span{"  as last time", attention})
		}
		return settingLines(key, label, l, width)
	}
	return slices.Concat(m.agentFoot(backend, width),
		setting("m", "model", model, c.picks.model == nil && c.last.Model != ""),
		setting("p", "mode", mode, c.picks.mode == nil && c.last.PermissionMode != ""),
	)
}

// key opens the list that a, m or p stands for, and reports whether the key was one of them.
func (c *agentChoice) key(m *model, key, backend string, changed func()) bool {
	if key != "a" && key != "m" && key != "p" {
		return false
	}
	info := relay.AgentFor(m.cfg, backend).Info()
	into := func(pick **string) func(string) {
		return func(value string) {
			*pick, c.picks.owner = &value, m.ownerName(backend)
			changed()
		}
	}
	switch key {
	case "a":
		return m.pickAgent(backend, func(name string) {
			if name != info.Name {
				*c.picks, c.last = agentPicks{agent: name}, ledger.Choices{}
				changed()
			}
		})
	case "m":
		options := pickerOptions("the document's, else your config's or "+info.Title+"'s", info.Models)
		m.pick("Model", options, c.model(), into(&c.picks.model))
	default:
		options := pickerOptions("your config's, else "+info.Title+"'s", info.PermissionModes)
		m.pick("Permission mode", options, c.mode(), into(&c.picks.mode))
	}
	return true
}

func pickerOptions(byDefault string, offered []agent.Option) []pickerOption {
	options := []pickerOption{{label: "default", detail: byDefault}}
	for _, o := range offered {
		options = append(options, pickerOption{o.Label, o.Label, o.Description})
	}
	return options
}
