package relay

import (
	"cmp"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
)

// AgentFor is the agent of a launch: the one that is named, else the one in the user's settings, else the first that is
// installed.
func AgentFor(cfg config.Config, name string) agent.Backend {
	if name = cmp.Or(name, cfg.Agent); name != "" {
		return cfg.Agents.Named(name)
	}
	installed := func(b agent.Backend) bool { return b.Installed() == nil }
	return cfg.Agents[max(slices.IndexFunc(cfg.Agents, installed), 0)]
}

// AgentRefusals says why a record's agent cannot make a launch. It is never given a model or a permission mode that
// belongs to another agent.
func AgentRefusals(cfg config.Config, r *ledger.Record, call agent.Launch) refusal.List {
	var refusals refusal.List
	backend := cfg.Agents.Named(r.Backend)
	offers := func(options []agent.Option, value string) bool {
		return slices.ContainsFunc(options, func(o agent.Option) bool { return strings.EqualFold(o.Label, value) })
	}
	for _, other := range cfg.Agents {
		if other == backend {
			continue
		}
		info := other.Info()
		ofOther := " of " + info.Title + ", not of " + backend.Info().Title
		repair := "leave it out, or launch with --agent " + info.Name
		if offers(info.Models, r.Model) {
			refusals.Add(r.Model+" is a model"+ofOther, repair)
		}
		if offers(info.PermissionModes, r.PermissionMode) {
			refusals.Add(r.PermissionMode+" is a permission mode"+ofOther, repair)
		}
	}
	if err := backend.Installed(); err != nil {
		refusals.Append(refusal.Of(err, "see `handoff-tui health`"))
	} else if len(refusals) == 0 && call.Dir != "" {
		refusals.Append(backend.Refusal(call))
	}
	return refusals
}

// useAgent gives the launch an agent, with the user's settings for that agent.
func (l *Launch) useAgent(backend agent.Backend) {
	info := backend.Info()
	l.Record.Backend, l.options = info.Name, nil
	l.agentShown, l.sandboxed = agentTitle(l.cfg.Agents, backend), info.Sandboxed
	l.Record.Model = cmp.Or(info.OwnModel(l.Handoff.Model), info.Defaults.Model)
	l.Record.PermissionMode = info.Defaults.PermissionMode
}

// followChain gives the launch the model and the mode that its agent last had in a chain, if it has been in it.
func (l *Launch) followChain(chain []*ledger.Record) {
	for _, earlier := range chain {
		if earlier.Handoff.Digest != "" && !earlier.Foreign && l.cfg.Agents.Named(earlier.Backend) == l.backend() {
			l.Record.Model, l.Record.PermissionMode = earlier.Model, earlier.PermissionMode
		}
	}
}

// agentTitle names the agent, unless it goes without saying: it is the first, and no other is installed.
func agentTitle(agents agent.Backends, backend agent.Backend) string {
	for _, other := range agents[1:] {
		if other == backend || other.Installed() == nil {
			return backend.Info().Title
		}
	}
	return ""
}
