package tui

import (
	"cmp"
	"context"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/ledger"
)

// agentPicks is what the user has picked in a dialog. A nil value has not been touched, and "" is the default.
type agentPicks struct{ model, mode *string }

// agentChoice is the model and the permission mode of a launch or a plan.
type agentChoice struct {
	picks *agentPicks
	repo  string
	last  ledger.Choices // in that repository, as far as they apply
}

func (c *agentChoice) model() string { return *cmp.Or(c.picks.model, &c.last.Model) }
func (c *agentChoice) mode() string  { return *cmp.Or(c.picks.mode, &c.last.PermissionMode) }

// recall takes up a repository's last choices, and reports whether that changes anything. A model that the document
// itself names is not overridden.
func (c *agentChoice) recall(from client, repo string, namesModel bool) (changed bool) {
	model, mode := c.model(), c.mode()
	c.repo, c.last = repo, from.LastChoices(repo)
	if namesModel {
		c.last.Model = ""
	}
	return model != c.model() || mode != c.mode()
}

// remember stores the picks as a repository's last choices.
func (p agentPicks) remember(ctx context.Context, c client, repo string) {
	if p.model == nil && p.mode == nil {
		return
	}
	c.Remember(ctx, repo, func(last *ledger.Choices) {
		last.Model = *cmp.Or(p.model, &last.Model)
		last.PermissionMode = *cmp.Or(p.mode, &last.PermissionMode)
	})
}

// foot shows the values in force. It never scrolls, so that nothing remembered is used unseen.
func (c *agentChoice) foot(model, mode string, width int) []line {
	setting := func(key, label, value string, remembered bool) []line {
		l := line{{cmp.Or(value, "default"), strong}}
		if remembered {
			l = append(l, span{"  as last time", attention})
		}
		return indent(line{{key, title}, {" " + label, muted}}.fit(labelWidth), l.wrap(width-labelWidth, 0))
	}
	return slices.Concat([]line{nil},
		setting("m", "model", model, c.picks.model == nil && c.last.Model != ""),
		setting("p", "mode", mode, c.picks.mode == nil && c.last.PermissionMode != ""),
	)
}

// key opens the list that m or p stands for, and reports whether the key was one of them.
func (c *agentChoice) key(m *model, key, backend string, changed func()) bool {
	if key != "m" && key != "p" {
		return false
	}
	info := m.cfg.Agents.Named(backend).Info()
	into := func(pick **string) func(string) {
		return func(value string) {
			*pick = &value
			changed()
		}
	}
	if key == "m" {
		options := pickerOptions("the document's, else your config's or "+info.Title+"'s", info.Models)
		m.pick("Model", options, c.model(), into(&c.picks.model))
	} else {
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
