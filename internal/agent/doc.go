// Package agent describes a coding agent, such as Claude Code, in no vendor's terms.
//
// A Backend is all that the rest of the program knows of one: it lists sessions, decodes their transcripts, says what
// they wait on, and starts, answers and stops them. Daemon, Terminal, Hook and History are optional parts. Each backend
// is a package below this one, and only the package backends imports them.
//
// A Session, an Activity and a Request are never changed once made, and their texts are safe to show.
package agent
