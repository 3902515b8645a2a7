package contract

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/testbed"
)

var clauses = []struct {
	name string
	test func(cli)
}{
	{"a killed worker is restarted", workerRestart},
	{"an idle daemon exits", idleExit},
	{"a new daemon adopts orphans", adoption},
	{"a new daemon fails dead jobs", powerCut},
	{"launch", launch},
	{"launches that go wrong", badLaunches},
	{"no login", noLogin},
	{"how a turn ends", endings},
	{"API errors", apiErrors},
	{"work beside the turn", sideWork},
	{"a worktree", worktree},
	{"what needs approval", approvals},
	{"the shell tool", shellTool},
	{"a job from a handoff", handoffJob},
	{"stop, resume and rm", stopResumeRemove},
	{"leaving an attach", leaving},
	{"approve and deny", approveAndDeny},
	{"a question and a paste", questionAndPaste},
	{"a realistic session", feature},
	{"a prompt to write", writePrompt},
	{"an edit denied with a reason", denialWithReason},
	{"two edits and the panel of changes", twoEdits},
	{"a prompt to fetch", fetchPrompt},
	{"two calls of an MCP tool", mcpPrompts},
	{"a subagent's prompt", subagentPrompt},
	{"a plan", planPrompt},
	{"a question with several answers", multiSelect},
	{"several questions and free text", severalQuestions},
	{"a start-up dialog", startupDialog},
	{"a hook allows and denies", hookAllowsAndDenies},
	{"a hook grants more", hookGrants},
	{"a hook answers a question and a plan", hookAnswers},
	{"a hook leaves the dialog working", keyBeforeHook},
	{"a hook holds back a subagent's dialog", subagentHook},
	{"a usage limit", usageLimit},
	{"a monitor and a wake-up", waits},
	{"polling and a message in mid-turn", polling},
	{"slash commands", slashCommands},
	{"a fork", fork},
	{"what a successor inherits", inheritance},
}

// Run holds the claude of the beds that newBed makes to the contract.
func Run(t *testing.T, newBed func(testing.TB) *testbed.Bed) {
	for _, c := range clauses {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.test(cli{newBed(t), t})
		})
	}
}

// cli is the claude under test.
type cli struct {
	*testbed.Bed
	t *testing.T
}

func (c cli) claude(args ...string) testbed.Result {
	c.t.Helper()
	return c.Run(c.Repo, append([]string{"claude"}, args...)...)
}

// says runs a command and checks its exit code, and that its output holds a text.
func (c cli) says(code int, text string, args ...string) {
	c.t.Helper()
	if r := c.claude(args...); r.Code != code || !strings.Contains(r.Stdout+r.Stderr, text) {
		c.t.Fatalf("claude %q gave %+v, want exit %d and %q", args, r, code, text)
	}
}

func (c cli) equal(what, got, want string) {
	c.t.Helper()
	if got != want {
		c.t.Errorf("%s is %q, want %q", what, got, want)
	}
}

func (c cli) begins(what, got, want string) {
	c.t.Helper()
	if !strings.HasPrefix(got, want) {
		c.t.Errorf("%s is %q, want it to begin with %q", what, got, want)
	}
}

// row is a job's entry in `agents --json`, or the zero Row.
func (c cli) row(id string, flags ...string) standin.Row {
	c.t.Helper()
	rows := c.Rows(flags...)
	if i := slices.IndexFunc(rows, func(r standin.Row) bool { return r.ID == id }); i >= 0 {
		return rows[i]
	}
	return standin.Row{}
}

// await waits until read gives want, and reports the last reading if it never does.
func (c cli) await(what, want string, read func() string) {
	c.t.Helper()
	got := ""
	defer func() {
		if got != want {
			c.t.Logf("%s is %q", what, got)
		}
	}()
	c.Until(what+" is "+want, func() bool { got = read(); return got == want })
}

// listed waits until `agents --json --all` gives a job this "state/status/waitingFor", without the absent ones.
func (c cli) listed(id, want string) {
	c.t.Helper()
	c.await("the row of "+id, want, func() string {
		row := c.row(id, "--all")
		return strings.TrimRight(row.State+"/"+row.Status+"/"+row.WaitingFor, "/")
	})
}

// reaches waits until a job's file gives this "state/tempo", and returns the file.
func (c cli) reaches(id, want string) (job gjson.Result) {
	c.t.Helper()
	c.await("the state of "+id, want, func() string {
		job = c.job(id)
		return job.Get("state").Str + "/" + job.Get("tempo").Str
	})
	return job
}

func (c cli) job(id string) gjson.Result { return c.ConfigFile("jobs", id, "state.json") }

// glob is the first file below the config folder that matches, or "".
func (c cli) glob(pattern string) string {
	paths, _ := filepath.Glob(filepath.Join(c.ConfigDir, pattern))
	return append(paths, "")[0]
}

// records runs a query over the array of a session's transcript records.
func (c cli) records(id, query string) gjson.Result {
	data, _ := os.ReadFile(c.glob("projects/*/" + id + "*.jsonl"))
	return gjson.GetBytes(data, ".."+query)
}

// recorded waits for a transcript record that matches a query.
func (c cli) recorded(id, query string) (found gjson.Result) {
	c.t.Helper()
	c.Until("the transcript has "+query, func() bool { found = c.records(id, "#("+query+")"); return found.Exists() })
	return found
}

// generating starts a session that stays busy, and waits until it has asked the model.
func (c cli) generating(name, scenario string) string {
	c.t.Helper()
	id := c.Start(c.Repo, name, scenario)
	c.recorded(id, `type=="api-request"`)
	return id
}

func (c cli) kill(pid int) {
	c.t.Helper()
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		c.t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// mock is the path of a file that the scenarios read or write.
func (c cli) mock(name string) string { return script.File(c.Home, name) }

// contents is the text of a file that may be absent.
func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// roster reads a field of the daemon's list of workers.
func (c cli) roster(field string) gjson.Result {
	return c.ConfigFile("daemon", "roster.json").Get(field)
}
