// Package monitor tells the truth about each background session, from four channels that are read separately. Each
// channel is a package below this one, and knows nothing of the others:
//
//	daemon     is the agent's background service there?
//	registry   which sessions does the agent list, and in what state?
//	logs       what does the end of a session's transcript say?
//	branch     what work does git show, and has it landed?
//
// The packages workspace, search and progress say where a session works, which handoffs there are, and how far a plan
// has come.
//
//	file events, the clock ──► pass ──► Judge ──► Snapshot ──► subscribers (the newest wins)
//	                            ▲ │
//	                            └─┴─ tasks: git, the remote, the agent's program, the search for handoffs
//
// A pass reads files and pids, and never waits for a subprocess. Whatever needs one is a task, which runs in the
// background, and whose result starts another pass. A Snapshot is never changed.
//
// Nothing of the user's is written. The package writes only to the cache folder, and to refs of its own.
package monitor
