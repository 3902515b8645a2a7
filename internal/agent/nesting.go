package agent

import "handoff-tui/internal/proc"

// Nesting is the part of a Backend whose sessions mark the commands that they run.
type Nesting interface {
	// Outside gives the environment for a process that outlives its caller: it names the same config folder from any
	// working folder, and has nothing that ties it to a session.
	Outside(proc.Env) proc.Env
}
