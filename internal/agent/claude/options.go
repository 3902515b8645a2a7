package claude

import (
	"strings"

	"handoff-tui/internal/agent"
)

// The models are given by their aliases, each of which stands for the latest of its family.
var models = []agent.Option{
	{Label: "fable"},
	{Label: "opus"},
	{Label: "sonnet"},
	{Label: "haiku"},
}

var permissionModes = []agent.Option{
	{Label: "manual", Description: "asks before edits and commands"},
	{Label: "acceptEdits", Description: "edits files, and asks before commands"},
	{Label: "auto", Description: "lets a safety check decide"},
	{Label: "plan", Description: "changes nothing until you approve its plan"},
	{Label: "dontAsk", Description: "denies whatever your settings do not allow"},
	{Label: "bypassPermissions", Description: "does anything without asking"},
}

func runsModel(model string) bool { return !strings.HasPrefix(model, "gpt-") }
