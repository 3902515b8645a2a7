package standin

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/standin/script"
)

// job is jobs/<id>/state.json.
type job struct {
	State           string     `json:"state"`
	Detail          string     `json:"detail"`
	Tempo           string     `json:"tempo"`
	InFlight        *inFlight  `json:"inFlight,omitempty"`
	Fan             []fanEntry `json:"fan,omitempty"`
	Tokens          int        `json:"tokens,omitempty"`
	Needs           string     `json:"needs,omitempty"`
	NeedsAsk        *ask       `json:"needsAsk,omitempty"`
	Block           *block     `json:"block,omitempty"`
	Output          *output    `json:"output"`
	Transcript      string     `json:"linkScanPath,omitempty"`
	Template        string     `json:"template"`
	Flags           []string   `json:"respawnFlags"`
	Intent          string     `json:"intent"`
	Name            string     `json:"name,omitempty"`
	NameSource      string     `json:"nameSource,omitempty"`
	SessionID       string     `json:"sessionId"`
	ResumeSessionID string     `json:"resumeSessionId"`
	ID              string     `json:"daemonShort"`
	CLIVersion      string     `json:"cliVersion"`
	Cwd             string     `json:"cwd"`
	WorktreePath    string     `json:"worktreePath,omitempty"`
	WorktreeBranch  string     `json:"worktreeBranch,omitempty"`
	Backend         string     `json:"backend"`
	CreatedAt       string     `json:"createdAt"`
	UpdatedAt       string     `json:"updatedAt"`
	FirstTerminalAt *string    `json:"firstTerminalAt"`
	LastTerminalAt  string     `json:"lastTerminalAt,omitempty"`
}

type inFlight struct {
	Tasks int      `json:"tasks"`
	Kinds []string `json:"kinds"`
}

// fanEntry is a subagent, a background shell, a monitor or an entry of the task list.
type fanEntry struct {
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Label     string `json:"label"`
	StartedAt *int64 `json:"startedAt,omitempty"`
	DoneAt    *int64 `json:"doneAt,omitempty"`
}

type ask struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

type block struct {
	Questions []blockQuestion `json:"questions"`
}

type blockQuestion struct {
	Question string          `json:"question"`
	Options  []script.Option `json:"options"`
}

type output struct {
	Result string `json:"result"`
}

func newJob(dir string, o options) job {
	session := uuid()
	j := job{
		State: "working", Detail: "starting…", Tempo: "active", Template: "bg", Backend: "daemon", CLIVersion: Version,
		Flags: o.flags, Intent: o.prompt, Name: o.name, Cwd: dir, CreatedAt: now(),
		ID: session[:8], SessionID: session, ResumeSessionID: session,
	}
	if j.Name != "" {
		j.NameSource = "user"
	}
	return j
}

// set moves the job to a state in which it needs nothing.
func (j *job) set(state, tempo, detail string) {
	j.State, j.Tempo = state, tempo
	j.Detail = detail
	j.Needs, j.NeedsAsk = "", nil
	j.Block = nil
	if j.settled() {
		at := now()
		j.FirstTerminalAt, j.LastTerminalAt = cmp.Or(j.FirstTerminalAt, &at), at
	}
}

func (j *job) settled() bool {
	return (j.State == "done" || j.State == "failed" || j.State == "stopped") && j.Tempo != "active"
}

func (j *job) dir() string { return cmp.Or(j.WorktreePath, j.Cwd) }

func (h home) job(id string) (job, error) { return load[job](h.path("jobs", id, "state.json")) }

func (h home) saveJob(j job) error {
	j.UpdatedAt = now()
	return save(h.path("jobs", j.ID, "state.json"), j)
}

// jobs leaves out what does not decode, as the real CLI does.
func (h home) jobs() []job {
	var jobs []job
	entries, _ := os.ReadDir(h.path("jobs"))
	for _, entry := range entries {
		if j, err := h.job(entry.Name()); err == nil {
			j.ID = entry.Name()
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// conclude reads the state of a job from the text that ended its turn.
func (j *job) conclude(text string) {
	block := func(need string) {
		j.set("blocked", "blocked", need)
		j.Needs, j.NeedsAsk = need, &ask{uuid(), need}
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for _, line := range slices.Backward(lines) {
		marker, rest, _ := strings.Cut(line, ": ")
		switch marker {
		case "result":
			j.set("done", "idle", rest)
			j.Output = &output{rest}
		case "failed":
			j.set("failed", "idle", rest)
		case "needs input":
			block(rest)
		default:
			continue
		}
		return
	}
	last := lines[len(lines)-1]
	if sentences := strings.Split(last, ". "); strings.HasSuffix(last, "?") {
		block(sentences[len(sentences)-1])
	} else {
		j.set("working", "idle", last)
	}
}

// fanEntry finds an entry by its id, and adds it if it is new.
func (j *job) fanEntry(id string) *fanEntry {
	i := slices.IndexFunc(j.Fan, func(entry fanEntry) bool { return entry.ID == id })
	if i < 0 {
		i = len(j.Fan)
		j.Fan = append(j.Fan, fanEntry{ID: id})
	}
	return &j.Fan[i]
}
