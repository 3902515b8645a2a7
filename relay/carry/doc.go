// Package carry chooses which uncommitted files go with a handoff.
//
// A file goes only if the handoff names it, the session that wrote the handoff edited it, or the user asks for it.
// Where that is in doubt the file is left, with the reason. The package only reads.
package carry
