// Package standin is a pretend Claude Code CLI, for the demo and for fast tests.
//
// It takes the commands of the real CLI and writes the same files, from real processes: a daemon, and a worker for
// each session. Its tools and PermissionRequest hooks really run; only the model is scripted, by package script. It
// opens no network connection. It shares no code with the readers of those files, and one contract suite holds it to
// the real CLI.
//
// It differs on purpose in these ways: it restarts a worker and retries the API sooner, it runs the calls of one reply
// one after another, in mode auto it allows every tool, a new dialog takes keys at once, WebFetch always fails, and a
// scheduled wake-up never fires.
package standin
