package monitor

import (
	"testing"

	"handoff-tui/internal/agent/claude"
)

func typed(command string) string {
	return stamped + `"type":"user","message":{"content":"<command-name>` + command + `</command-name>"}}` + "\n"
}

// asking is a session without a process, whose turn ended with a question.
func (w *world) asking() *job {
	j := w.job(w.Repo)
	j.Needs = "Which one?"
	return j.log(prompted, answered).save(claude.Blocked, claude.TempoBlocked)
}

func TestASlashCommandLeavesAQuestionOpen(t *testing.T) {
	w := parallelWorld(t)
	w.expect(w.asking().log(typed("/effort"), typed("/model"), typed("/cost")), NeedsYou, "Which one?")
}

func TestAClearedSessionKeepsItsRowBesideACopy(t *testing.T) {
	w := parallelWorld(t)
	cleared, other := w.asking(), w.finished(w.Repo)
	cleared.ResumeID = other.SessionID
	cleared.log(typed("/clear")).save(claude.Blocked, claude.TempoBlocked)
	s := w.expect(cleared, NeedsYou, "Which one?").Session
	if s.Conversation != cleared.SessionID || s.LogID != cleared.ResumeID {
		t.Errorf("it is resumed as %s, and its log is %s", s.Conversation, s.LogID)
	}
	w.expect(other, Done, "")
}

func TestADeniedSessionStillNeedsYouOnceItsProcessHasExited(t *testing.T) {
	const denied = stamped + `"type":"user","message":{"content":[{"tool_use_id":"c","is_error":true,` +
		`"content":"The user doesn't want to proceed with this tool use."}]}}` + "\n" +
		stamped + `"type":"user","message":{"content":"[Request interrupted by user for tool use]"}}` + "\n"
	w := parallelWorld(t)
	j := w.job(w.Repo).log(prompted, called, denied).save(claude.Done, claude.TempoIdle)
	w.expect(j, NeedsYou, "instead of Bash: make test")
	w.expect(j.log(prompted, answered), Done, "")
}
