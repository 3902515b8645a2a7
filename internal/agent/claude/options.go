package claude

import (
	"slices"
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

// ownsModel knows an alias, also with a suffix such as [1m], and a full name with any provider's prefix.
func ownsModel(model string) bool {
	model = strings.ToLower(model)
	startsModel := func(o agent.Option) bool { return strings.HasPrefix(model, o.Label) }
	return strings.Contains(model, "claude") || slices.ContainsFunc(models, startsModel)
}

func ownsMode(mode string) bool {
	return slices.ContainsFunc(permissionModes, func(o agent.Option) bool { return strings.EqualFold(o.Label, mode) })
}
