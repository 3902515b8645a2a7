package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// Row is one element of `claude agents --json`.
type Row struct {
	PID        int    `json:"pid,omitempty"`
	ID         string `json:"id"`
	Cwd        string `json:"cwd"`
	Kind       string `json:"kind"`
	StartedAt  int64  `json:"startedAt"`
	SessionID  string `json:"sessionId"`
	Name       string `json:"name"`
	Status     string `json:"status,omitempty"`
	WaitingFor string `json:"waitingFor,omitempty"`
	State      string `json:"state"`
}

// startupGrace is how long a new job may have no process before it counts as failed.
const startupGrace = 5 * time.Second

func (h home) rows() []Row {
	rows := []Row{}
	sessions, workers, supervised := h.sessions(), h.roster(), h.daemon().alive()
	for _, j := range h.jobs() {
		created, _ := time.Parse(time.RFC3339, j.CreatedAt)
		s, live := sessions[j.ID]
		worker, listed := workers[j.ID]
		hosted := listed && (supervised || worker.alive())
		running := live || hosted
		row := Row{
			PID:        s.PID,
			ID:         j.ID,
			Cwd:        cmp.Or(s.Cwd, j.Cwd),
			Kind:       "background",
			StartedAt:  cmp.Or(s.StartedAt, created.UnixMilli()),
			SessionID:  j.SessionID,
			Name:       cmp.Or(j.Name, j.Intent),
			Status:     s.Status,
			WaitingFor: s.WaitingFor,
			State:      "working",
		}
		if s.Status == "shell" {
			row.Status = "busy"
		}
		wakesUp := live && j.InFlight != nil && slices.Contains(j.InFlight.Kinds, wakeUpKind)
		switch {
		case s.Status == "busy", wakesUp && j.State == "done":
		case j.settled():
			row.State = j.State
		case !running && j.State != "blocked" && time.Since(created) > startupGrace:
			row.State = "failed"
		case s.Status == "waiting" || j.Tempo == "blocked":
			row.State = "blocked"
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b Row) int { return cmp.Compare(a.StartedAt, b.StartedAt) })
	return rows
}

func (h home) list(all bool) error {
	rows := slices.DeleteFunc(h.rows(), func(r Row) bool {
		return !all && r.PID == 0 && r.State != "working" && r.State != "blocked"
	})
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}

// match finds the one job whose id starts with query, or whose name holds it.
func (h home) match(query string) (string, error) {
	if _, err := os.Stat(h.path("jobs", query, "state.json")); err == nil {
		return query, nil
	}
	found := slices.DeleteFunc(h.jobs(), func(j job) bool {
		return !strings.HasPrefix(j.ID, query) && !strings.Contains(j.Name, query)
	})
	switch len(found) {
	case 0:
		return "", refusal("No session matching '" + query + "'")
	case 1:
		return found[0].ID, nil
	}
	return "", refusal(fmt.Sprintf("%d sessions match '%s'. Use the id.", len(found), query))
}

// halt goes through the daemon where there is one, which would otherwise restart the worker.
func (h home) halt(id string) error {
	if h.daemonAnswers() {
		return h.tell(request{Op: opStop, ID: id})
	}
	return h.endWorker(id, h.roster()[id].process)
}

func (h home) stop(id string) error {
	if err := h.halt(id); err != nil {
		return err
	}
	fmt.Println("stopped " + id)
	return nil
}

func (h home) remove(id string) error {
	if err := h.halt(id); err != nil {
		return err
	}
	if j, _ := h.job(id); j.WorktreePath != "" {
		if loss := j.unsaved(); loss != "" {
			fmt.Printf("kept %s — its worktree is still at “%s”\n  %s\n", id, j.WorktreePath, loss)
			return refusal("")
		}
		j.removeWorktree()
	}
	if err := os.RemoveAll(h.path("jobs", id)); err != nil {
		return err
	}
	fmt.Println("removed " + id)
	return nil
}

func (h home) logs(id string) error {
	failure := "Couldn't read logs for " + id + " — "
	if err := h.tell(request{Op: opPing}); err != nil {
		return refusal(failure + err.Error())
	}
	worker, err := dial(h.runtime(id + ".sock"))
	if err != nil {
		return refusal(failure + "session not found — it may have already ended")
	}
	defer worker.Close()
	worker.deadline(answerWithin)
	var f frame
	if worker.send(input{Replay: true}) != nil || worker.receive(&f) != nil {
		return refusal(failure + string(errSilent))
	}
	fmt.Print(f.Paint)
	return nil
}

func (h home) stopDaemon(keepWorkers bool) error {
	if !h.daemonAnswers() {
		fmt.Println("no daemon running")
		return nil
	}
	daemon := h.daemon()
	if err := h.tell(request{Op: opShutdown, KeepWorkers: keepWorkers}); err != nil {
		return err
	}
	daemon.awaitExit()
	fmt.Println("stopped\nnote: the next `claude agents` or `claude --bg` will start a new one")
	return nil
}
