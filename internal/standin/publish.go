package standin

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
)

// publish brings the job's file, the session's file and the screen up to date. A session works on when they cannot
// be written.
func (w *worker) publish() {
	w.job.Transcript = w.main.path
	w.job.InFlight = w.inFlight()
	running := w.job.InFlight.Kinds

	// A prompt or a subagent hides the state that the last turn left, for as long as it lasts.
	shown := w.job
	status, waitingFor := "idle", ""
	switch p := w.openPrompt(); {
	case p != nil && p.atStartup:
		shown.set("blocked", "blocked", "1 new MCP server needs approval")
		shown.Needs, shown.InFlight = p.needs, nil
		status = ""
	case p != nil:
		shown.set("working", "blocked", shown.Detail)
		shown.Needs, shown.Block = p.needs, p.block
		status, waitingFor = "waiting", p.waitingFor
	case slices.Contains(running, "local_agent"):
		shown.set("working", "active", shown.Detail)
		status = "busy"
	case w.interrupt != nil:
		status = "busy"
	case slices.Contains(running, "local_bash"), slices.Contains(running, "monitor"):
		status = "shell"
	}
	_ = w.saveJob(shown)
	if status != "" {
		w.publishSession(status, waitingFor)
	}
	w.paint()
}

func (w *worker) publishSession(status, waitingFor string) {
	s := &w.session
	if s.Status == status && s.WaitingFor == waitingFor && s.Cwd == w.job.dir() {
		return
	}
	s.Status, s.WaitingFor = status, waitingFor
	s.Cwd = w.job.dir()
	s.StatusUpdatedAt = millis()
	data, _ := json.Marshal(s)
	// The file is rewritten in place like the real one, and padded so that a shorter text needs no truncation.
	const padding = len(`"waitingFor":"permission prompt",waiting`)
	if file, err := os.OpenFile(w.sessionFile(), os.O_WRONLY|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintf(file, "%-*s", len(data)+padding, data)
		file.Close()
	}
}

func (w *worker) sessionFile() string {
	return w.path("sessions", fmt.Sprintf("%d.json", w.session.PID))
}
