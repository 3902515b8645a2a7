package agent

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/proc"
)

// Backends is the agents that this program can run. A record that names none is of the first.
type Backends []Backend

// Named is the backend of that name, and for "" or an unknown name the first.
func (b Backends) Named(name string) Backend {
	for _, backend := range b {
		if backend.Info().Name == name {
			return backend
		}
	}
	return b[0]
}

// Names lists the agents' names.
func (b Backends) Names() []string {
	var names []string
	for _, backend := range b {
		names = append(names, backend.Info().Name)
	}
	return names
}

// ModelFor is a model that a document names, or "" if that is not meant for the agent.
func (b Backends) ModelFor(info Info, model string) string {
	meant := info.TakesOtherModels
	if i := slices.IndexFunc(b, func(owner Backend) bool { return owner.Info().OwnsModel(model) }); i >= 0 {
		meant = b[i].Info().Name == info.Name
	}
	if meant {
		return model
	}
	return ""
}

// Outside is an environment that ties a process to no session of any of the agents.
func (b Backends) Outside(env proc.Env) proc.Env {
	for _, backend := range b {
		env = backend.Outside(env)
	}
	return env
}

// Check makes sure that a name is that of an agent.
func (b Backends) Check(name string) error {
	if slices.Contains(b.Names(), name) {
		return nil
	}
	return fmt.Errorf("%q is not an agent: name %s", name, strings.Join(b.Names(), " or "))
}
