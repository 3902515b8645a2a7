// Package backends is the wiring: the one place that knows which agents there are.
package backends

import (
	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

// Load reads the user's config, and sets up each agent under it.
func Load(env proc.Env, dir string) (config.Config, error) {
	cfg, err := config.Load(env, dir)
	if err != nil {
		return config.Config{}, err
	}
	cfg.Agents = For(cfg)
	return cfg, nil
}

// For sets up each agent under a config.
func For(cfg config.Config) agent.Backends { return agent.Backends{claude.New(cfg)} }
