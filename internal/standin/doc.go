// Package standin is a pretend Claude Code CLI, for the demo and for fast tests.
//
// It takes the commands of the real CLI and writes the same files, from real processes: a daemon, and a worker for
// each session. Its tools really run; only the model is scripted, by package script. It opens no network connection.
// It shares no code with the readers of those files, and one contract suite holds it to the real CLI.
//
// It differs on purpose in three ways: it restarts a worker sooner, it retries the API sooner, and in mode auto it
// allows every tool.
package standin
