package relay

import (
	"cmp"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
)

// AgentFor is the agent of a launch: the one that is named, else the one in the user's settings, else the first that is
// installed. One whose program is set wrongly counts as installed, so that a slip sends no work to another vendor.
func AgentFor(cfg config.Config, name string) agent.Backend {
	if name = cmp.Or(name, cfg.Agent); name != "" {
		return cfg.Agents.Named(name)
	}
	installed := func(b agent.Backend) bool { return b.Info().ProgramSet || b.Installed() == nil }
	return cfg.Agents[max(slices.IndexFunc(cfg.Agents, installed), 0)]
}

// AgentRefusals says why an agent cannot make a launch. Neither the model nor the permission mode that has been chosen
// for it may belong to another agent.
func AgentRefusals(cfg config.Config, backend agent.Backend, chosen agent.Settings, call agent.Launch) refusal.List {
	var refusals refusal.List
	for _, other := range cfg.Agents {
		if other == backend {
			continue
		}
		info := other.Info()
		ofOther := " of " + info.Title + ", not of " + backend.Info().Title
		repair := "leave it out, or launch with --agent " + info.Name
		if info.OwnsModel(chosen.Model) {
			refusals.Add(chosen.Model+" is a model"+ofOther, repair)
		}
		if info.OwnsMode(chosen.PermissionMode) {
			refusals.Add(chosen.PermissionMode+" is a permission mode"+ofOther, repair)
		}
	}
	if err := backend.Installed(); err != nil {
		refusals.Append(refusal.Of(err, "see `handoff-tui health`"))
	} else if len(refusals) == 0 && call.Dir != "" {
		refusals.Append(backend.Refusal(call))
	}
	return refusals
}

// chosenSettings leaves out a model that is the agent's by the user's config or from its chain, since a gateway may
// serve any vendor's.
func (l *Launch) chosenSettings() agent.Settings {
	chosen := agent.Settings{PermissionMode: l.Record.PermissionMode}
	if l.Record.Model != l.usualModel {
		chosen.Model = l.Record.Model
	}
	return chosen
}

// useAgent gives the launch an agent, with the user's settings for that agent.
func (l *Launch) useAgent(backend agent.Backend) {
	info := backend.Info()
	l.Record.Backend, l.options = info.Name, nil
	l.agentShown, l.sandboxed = agentTitle(l.cfg.Agents, backend), info.Sandboxed
	l.Record.Model = cmp.Or(l.cfg.Agents.ModelFor(info, l.Handoff.Model), info.Defaults.Model)
	l.Record.PermissionMode, l.usualModel = info.Defaults.PermissionMode, l.Record.Model
}

// followChain gives the launch the model and the mode that its agent last had in a chain, if it has been in it.
func (l *Launch) followChain(chain []*ledger.Record) {
	for _, earlier := range chain {
		if earlier.Handoff.Digest != "" && !earlier.Foreign && l.cfg.Agents.Named(earlier.Backend) == l.backend() {
			l.Record.Model, l.Record.PermissionMode = earlier.Model, earlier.PermissionMode
			l.usualModel = earlier.Model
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
