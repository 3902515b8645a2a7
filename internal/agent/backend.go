package agent

import (
	"context"
	"io"
	"os"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

// MaxPrompt is the most bytes that a prompt or a reply may have. It is below the kernel's limit on one argument.
const MaxPrompt = 100_000

// Backend is one kind of agent. Its methods may be called from any goroutine. Each action confirms its effect from the
// session's own state, and its error names the repair.
type Backend interface {
	Info() Info
	// Installed gives a *refusal.Refusal if the agent's program cannot be found.
	Installed() error
	// NewRegistry makes a reader of the agent's sessions.
	NewRegistry() Registry
	// Outside gives the environment for a process that outlives its caller: it names the same config folder from any
	// working folder, and has nothing that ties it to a session of this agent.
	Outside(proc.Env) proc.Env

	// Transcript finds the file of a session's conversation, or gives "". Of a session that has left the registry, only
	// ID and LaunchDir are set.
	Transcript(*Session) string
	// Decode adds one line of that file to a Transcript.
	Decode(t *Transcript, line []byte)
	// NewMeter makes a counter of the tokens and the cost of the conversation in that file.
	NewMeter(transcript string) Meter
	// Subagents lists the agents that a conversation has started. Those in known that have finished are not read again.
	Subagents(transcript string, known []Subagent) []Subagent
	// CompactsAt is the size in tokens at which the agent would compact a conversation, or 0 before its first answer.
	// Where that cannot be known, it errs on the low side. It may read files.
	CompactsAt(*Session, *Activity) int

	// Command is the command line that Start amounts to, for a dry run.
	Command(Launch) []string
	// Refusal is why a launch must not happen, or nil. It changes nothing.
	Refusal(Launch) *refusal.Refusal
	// Warning is what the user should know before a launch, or nil.
	Warning(Launch) *refusal.Refusal
	// Start returns once the session has reached the model or is blocked. An id beside an error is a session that did no
	// work, and is to be stopped and removed.
	Start(context.Context, Launch) (id string, err error)
	// Request says what a session waits on.
	Request(*Session) Request
	// Reply delivers an answer to a request, and wakes the session for it if need be. It gives ErrChanged, and sends
	// nothing, if the session has come to wait on another request.
	Reply(context.Context, *Session, Request, Answer) (Delivery, error)
	// Attach joins a terminal to a session until the user leaves it.
	Attach(ctx context.Context, s *Session, in *os.File, out io.Writer) error
	// Stop returns once the session with this id has no process.
	Stop(ctx context.Context, id string) error
	// Remove has the agent forget a session. It may delete the session's own Worktree and WorktreeBranch.
	Remove(ctx context.Context, id string) error

	Succession
}

// Info is how an agent is named and configured.
type Info struct {
	Name  string // in settings and records, such as "claude"
	Title string // in sentences, such as "Claude Code"
	Home  string // its config folder, which tells one installation from another

	ProgramSet bool // the user's config says where its program is

	// What a launch may be given. The lists are suggestions: a value that they lack is passed on too.
	Models, PermissionModes []Option
	Defaults                Settings // from the user's config
	// OwnsModel and OwnsMode report whether a value is plainly this agent's, so that no other is given it.
	OwnsModel, OwnsMode func(string) bool
	// TakesOtherModels says that a document's model is meant for this agent unless another one owns it.
	TakesOtherModels bool

	// Sandboxed says that its commands have no network, so that we push its branch. It reads files only
	// by commands, so a prompt that would name no work quotes the handoff.
	Sandboxed bool
	// MountPoints are the names that its sandbox makes and removes in a session's folder, at every command.
	MountPoints []string
	// OwnBranchFolder asks that a branch which we name end in OwnBranch.
	OwnBranchFolder bool
}

// OwnBranch ends the name of a branch whose ref has a folder to itself, which a sandbox can open without opening
// others.
const OwnBranch = "/work"

// Launch describes a new background session.
type Launch struct {
	Dir, Name, Prompt     string
	Branch                string
	Model, PermissionMode string
	Options               []string     // see Settings
	Marker                string       // a part of the prompt that no other session's has
	Repo                  git.Checkout // in which Dir lies, or from which it was cut; zero outside a repository
	NewWorktree           bool         // Dir is a worktree that was made for this launch
	InPlace               bool         // it may edit the main checkout, instead of entering a worktree first
	NoEditing             bool
	Retry                 bool // an earlier try was killed, and may have started the session after all
}

// Terminal is the part of a Backend whose sessions draw on a terminal.
type Terminal interface {
	// Screen is what a live session shows.
	Screen(ctx context.Context, id string) (ansi.Screen, error)
	// Progress sums up the counters on a screen that grow only while the model writes.
	Progress(ansi.Screen) uint32
	// Grants reads from the screen the approvals that also allow later calls, such as "always allow". It gives nil if
	// it sees no dialog, and an empty list for a dialog that has none.
	Grants(ctx context.Context, id string) []Option
	// ReadPane finds the input box in the styled text of a terminal in which the agent may be running.
	ReadPane(styled string) Pane
}

// Pane is what a terminal shows, as far as typing into it is concerned.
type Pane struct {
	Lines                []string
	InputStart, InputEnd int  // the lines of the input box; the range is empty when there is none
	Draft                bool // the input box holds text
	Dialog               bool // the agent shows something in place of its input box
}

// Hook is the part of a Backend whose sessions call this program back, as `handoff-tui hook NAME ARG`.
type Hook interface {
	// ServeHook handles one such call. If it fails, the agent goes on as it would without a hook.
	ServeHook(ctx context.Context, arg string, in io.Reader, out io.Writer) error
}

// History is the part of a Backend that can tell what past and interactive sessions did to files.
type History interface {
	// Transcripts lists, newest first, those of all sessions that ran in, above or below one of the folders.
	Transcripts(dirs ...string) []string
	// Actions lists the edits and commands of a session and its subagents. If about holds any words, it may leave out
	// those that mention none of them.
	Actions(transcript string, about ...string) []Action
}

// Action is a tool call that may have changed files: an edit, or a shell command.
type Action struct {
	Start, End time.Time // End is zero while it has no result
	Failed     bool
	Dir        string // where the session stood
	File, Text string // of an edit: the absolute path, and what was written
	Command    string
	Output     string // the end of what the command printed
}
