package codex

import (
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
)

const (
	readOnly       = "read-only"
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
)

var (
	sandboxes        = []string{readOnly, workspaceWrite, fullAccess}
	approvalPolicies = []string{"untrusted", "on-request", "never"}
)

var permissionModes = []agent.Option{
	{Label: readOnly, Description: "asks before any edit"},
	{Label: workspaceWrite, Description: "edits its worktree, and asks to leave the sandbox"},
	{Label: workspaceWrite + ",never", Description: "edits its worktree, and cannot leave the sandbox"},
	{Label: fullAccess + ",never", Description: "does anything without asking"},
}

// mode is a permission mode: a sandbox, an approval policy, or both with a comma between. An empty one is left to
// Codex.
type mode struct{ sandbox, approvals string }

func parseMode(written string) (mode, *refusal.Refusal) {
	var m mode
	for word := range strings.FieldsFuncSeq(written, func(r rune) bool { return r == ',' || r == ' ' }) {
		switch {
		case slices.Contains(sandboxes, word) && m.sandbox == "":
			m.sandbox = word
		case slices.Contains(approvalPolicies, word) && m.approvals == "":
			m.approvals = word
		default:
			return mode{}, refusal.New(written+" is not a permission mode of Codex",
				"give a sandbox ("+strings.Join(sandboxes, ", ")+"), an approval policy ("+
					strings.Join(approvalPolicies, ", ")+"), or one of each with a comma between")
		}
	}
	return m, nil
}

func ownsMode(written string) bool {
	m, _ := parseMode(strings.ToLower(written))
	return m != mode{}
}

func (m mode) String() string { return strings.Trim(m.sandbox+","+m.approvals, ",") }
