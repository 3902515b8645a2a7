// Package e2e tests the built handoff-tui against the real Claude Code and Codex CLIs and scripted APIs:
//
//	go test -tags e2e ./e2e
//
// It needs Linux, npm, and either root or user namespaces. The first run installs the pinned CLIs into the user's cache
// folder. The tests themselves run in a sandbox with a cleared environment, a loopback network, processes of its own
// and a root folder that holds the system's programs and this module, both read-only. They cannot see the user's home.
package e2e
