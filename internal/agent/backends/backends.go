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

// all has a line for each agent. The first is the default.
var all = []func(config.Config) agent.Backend{
	func(cfg config.Config) agent.Backend { return claude.New(cfg) },
	func(cfg config.Config) agent.Backend { return codex.New(cfg) },
}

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

// ReadOnly is a config under which nothing is changed, by its agents either.
func ReadOnly(cfg config.Config) config.Config {
	cfg.ReadOnly = true
	cfg.Agents = For(cfg)
	return cfg
}

// For sets up each agent under a config. None gets the variables of a session of another that has called us. A
// daemon would hand them to all its commands, which would then hold that session's token, and be ended with it.
func For(cfg config.Config) agent.Backends {
	var plain, agents agent.Backends
	for _, setUp := range all {
		plain = append(plain, setUp(cfg))
	}
	for i, setUp := range all {
		own := cfg
		own.Env = slices.Concat(plain[:i], plain[i+1:]).Outside(cfg.Env)
		agents = append(agents, setUp(own))
	}
	return agents
}
