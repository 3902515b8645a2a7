package claude

import (
	"slices"
	"strings"

	"handoff-tui/internal/proc"
)

const (
	// sessionVariables are those that a session sets for its commands to name itself.
	sessionVariables = `CLAUDECODE CLAUDE_JOB_DIR CLAUDE_PID CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_CODE_SESSION_ID
		CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_CODE_ENTRYPOINT
		CLAUDE_CODE_EXECPATH CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_HOST_SHORT_TEMP_DIRS
		CLAUDE_CODE_PERSONS_COREDUMP_FILTER CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS`
	// sessionDefaults are those that it sets too, and that outside a session are the user's own.
	sessionDefaults = "AI_AGENT CLAUDE_EFFORT BROWSER GIT_EDITOR"
)

// Outside drops what a session adds to the environment of its commands.
func (b *Backend) Outside(env proc.Env) proc.Env {
	names := strings.Fields(sessionVariables)
	if env.Get("CLAUDECODE") != "" {
		names = slices.Concat(names, strings.Fields(sessionDefaults))
	}
	if dir := b.Env.Get("CLAUDE_CONFIG_DIR"); dir != "" { // New has made it absolute
		env = env.Without("CLAUDE_CONFIG_DIR").With("CLAUDE_CONFIG_DIR=" + dir)
	}
	return env.Without(names...)
}
