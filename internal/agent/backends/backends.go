// Package backends is the wiring: the one place that knows which agents there are.
package backends

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/agent/codex"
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
	if err := cfg.Agents.Check(cfg.Agent); cfg.Agent != "" && err != nil {
		return config.Config{}, fmt.Errorf("%s: the setting agent is wrong, since %w", cfg.File, err)
	}
	atLimit := append([]string{config.WaitAtLimit, config.StopAtLimit}, cfg.Agents.Names()...)
	if !slices.Contains(atLimit, cfg.OnLimit) {
		return config.Config{}, fmt.Errorf(
			`%s: on_limit is %q: set it to "%s"`,
			cfg.File,
			cfg.OnLimit,
			strings.Join(atLimit, `" or "`),
		)
	}
	return cfg, nil
}

// For sets up each agent under a config. Neither gets the variables of a session of the other that has called us. A
// daemon would hand them to all its commands, which would then hold that session's token, and be ended with it.
func For(cfg config.Config) agent.Backends {
	forClaude, forCodex := cfg, cfg
	forClaude.Env = codex.New(cfg).Outside(cfg.Env)
	first := claude.New(forClaude)
	forCodex.Env = first.Outside(cfg.Env)
	return agent.Backends{first, codex.New(forCodex)}
}
