package land

import (
	"context"
	"fmt"
	"strings"

	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
)

// ProtectedError is a push that was rejected because the base takes only pull requests. Later landings go that way.
type ProtectedError struct {
	Remote, Base string
	rejection    error
}

func (e *ProtectedError) Error() string {
	return fmt.Sprintf("%s/%s is protected, and your %[2]s is as it was: go by pull request, or land locally with "+
		"--no-push\n%v", e.Remote, e.Base, e.rejection)
}

func (e *ProtectedError) Unwrap() error { return e.rejection }

var wordsOfProtection = []string{
	"protected branch", "is protected", "protected ref", "branch protection", "pull request", "merge request",
	"merge queue", "required status check", "permission denied to update branch",
}

// meansProtected reads the words of the remote or of a hook. Git's own lines name paths and branches, which may hold
// anything.
func meansProtected(rejection error) bool {
	for line := range strings.Lines(strings.ToLower(rejection.Error())) {
		line = strings.TrimSpace(strings.TrimPrefix(line, "git: "))
		if strings.HasPrefix(line, "! [") {
			_, line, _ = strings.Cut(line, " (")
		}
		gitsOwn := strings.HasPrefix(line, "to ") || containsAny(line, "error: failed to push", "fatal: ")
		if !gitsOwn && containsAny(line, wordsOfProtection...) {
			return true
		}
	}
	return false
}

// rememberProtection keeps what a push has shown, for the next landing in the repository.
func (w *work) rememberProtection(ctx context.Context, protected bool) {
	if protected == w.rememberedAsProtected() {
		return
	}
	relay.Remember(context.WithoutCancel(ctx), w.cfg, w.repo.Main(), func(c *ledger.Choices) {
		c.ProtectedBase = ""
		if protected {
			c.ProtectedBase = w.remoteName(w.base)
		}
	})
}
