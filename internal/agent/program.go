package agent

import (
	"fmt"
	"path/filepath"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

// Program is an agent's executable.
type Program struct {
	Name       string // on PATH, and of the setting that may name another
	Configured string // a path, or a name on PATH; "" for Name
	Install    string // the repair if it is missing
}

// Path finds the program, or gives a *refusal.Refusal.
func (p Program) Path(env proc.Env) (string, error) {
	name := p.Configured
	switch {
	case name == "":
		name = p.Name
	case filepath.IsAbs(name):
		env, name = proc.Env{"PATH=" + filepath.Dir(name)}, filepath.Base(name)
	}
	if path := env.Find(name); path != "" {
		return path, nil
	}
	if p.Configured != "" && p.Configured != p.Name {
		return "", refusal.New(fmt.Sprintf("%q is not a program", p.Configured), "correct `"+p.Name+"` in config.toml")
	}
	return "", refusal.New(p.Name+" is not installed, or not on PATH", p.Install)
}
