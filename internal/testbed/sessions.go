package testbed

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
)

// ConfigFile reads a JSON file below the CLI's config folder. One that is absent gives an empty result.
func (b *Bed) ConfigFile(names ...string) gjson.Result {
	data, _ := os.ReadFile(filepath.Join(b.ConfigDir, filepath.Join(names...)))
	return gjson.ParseBytes(data)
}

// Rows is the output of `claude agents --json`.
func (b *Bed) Rows(flags ...string) []standin.Row {
	b.t.Helper()
	var rows []standin.Row
	r := b.Run(b.Repo, append([]string{standin.Name, "agents", "--json"}, flags...)...)
	if err := json.Unmarshal([]byte(r.Stdout), &rows); err != nil {
		b.t.Fatalf("agents --json gave %+v: %v", r, err)
	}
	return rows
}

// livePID is the pid that one of the CLI's files names, or 0 if that process has ended.
func livePID(file gjson.Result) int {
	pid := int(file.Get("pid").Int())
	if _, alive := proc.Alive(pid, file.Get("procStart").Str); !alive {
		return 0
	}
	return pid
}

// LiveDaemon is the pid of the daemon, or 0 if none runs.
func (b *Bed) LiveDaemon() int { return livePID(b.ConfigFile("daemon.lock")) }

// LiveWorker is the pid of a session's process, or 0 if it has none.
func (b *Bed) LiveWorker(id string) int {
	entries, _ := os.ReadDir(filepath.Join(b.ConfigDir, "sessions"))
	for _, entry := range entries {
		session := b.ConfigFile("sessions", entry.Name())
		if pid := livePID(session); pid != 0 && session.Get("jobId").Str == id {
			return pid
		}
	}
	return 0
}

// DaemonPID waits for a live daemon and returns its pid. It is never 0, so it is safe to signal.
func (b *Bed) DaemonPID() (pid int) {
	b.t.Helper()
	b.Until("the daemon runs", func() bool { pid = b.LiveDaemon(); return pid != 0 })
	return pid
}

// WorkerPID waits for a session's live process and returns its pid. It is never 0, so it is safe to signal.
func (b *Bed) WorkerPID(id string) (pid int) {
	b.t.Helper()
	b.Until("session "+id+" has a process", func() bool { pid = b.LiveWorker(id); return pid != 0 })
	return pid
}
