package agent

import "context"

// Succession is the part of a Backend with which a session's work is passed to a successor.
type Succession interface {
	// Fork puts a question to a copy of a session's conversation, which has no tools. The session learns nothing of it.
	Fork(ctx context.Context, s *Session, question string) (answer string, err error)
	// Settings is how a session was started, as far as its successor should be started alike.
	Settings(*Session) Settings
	// TaskList is the list of tasks that a session keeps, each on a line with its status.
	TaskList(*Session) []string
	// EndCommands ends the processes that a stopped session has left running in a folder.
	EndCommands(ctx context.Context, s *Session, dir string) error
}

// Settings are the choices with which a session runs. An empty one was left to the agent.
type Settings struct {
	Model, PermissionMode string
	Options               []string // in the backend's own form, such as the tools that are allowed
}
