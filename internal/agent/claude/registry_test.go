package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

func put(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// putDated writes a file as of some other moment.
func putDated(t testing.TB, path, text string, at time.Time) {
	t.Helper()
	if put(t, path, text); os.Chtimes(path, at, at) != nil {
		t.Fatal("cannot date", path)
	}
}

func longAgo() time.Time { return time.Now().Add(-time.Hour) }

// sleeper starts a process that stands for one of the CLI's.
func sleeper(t *testing.T, stopped bool) (pid int, start string) {
	t.Helper()
	cmd := exec.Command("sleep", "600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	if pid = cmd.Process.Pid; stopped {
		_ = cmd.Process.Signal(syscall.SIGSTOP)
	}
	proc.Until(t.Context(), time.Minute, func() bool {
		info, _ := proc.Inspect(pid)
		start = info.Start
		return info.Stopped == stopped
	})
	return pid, start
}

// recorded is the CLI's files at one moment, beside its own answer and the state of each process then.
type recorded struct {
	Processes map[int]string
	Agents    []Listed
	Files     map[string]json.RawMessage
}

// restore lays out a recording, with a process of this test in place of each that was alive.
func restore(t *testing.T, path string, secrets *strings.Replacer) (Home, []Listed) {
	t.Helper()
	var r recorded
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &r) != nil {
		t.Fatal("cannot read", path, err)
	}
	const noProcess = 1 << 30
	pids, starts := map[int]int{}, map[int]string{}
	for old, state := range r.Processes {
		pids[old], starts[old] = sleeper(t, state == "T")
	}
	home := Home(t.TempDir())
	pidField, startField := regexp.MustCompile(`"pid":(\d+)`), regexp.MustCompile(`"procStart":"\d+"`)
	created := regexp.MustCompile(`"createdAt":"[^"]+"`)
	for name, raw := range r.Files {
		// A start time belongs to the pid that opens its object.
		objects := strings.Split(string(raw), `{"pid"`)
		for i, object := range objects[1:] {
			object = `"pid"` + object
			match := pidField.FindStringSubmatch(object)
			old, _ := strconv.Atoi(match[1])
			pid, alive := pids[old]
			if !alive {
				pid = noProcess
			}
			objects[i+1] = startField.ReplaceAllString(
				strings.Replace(object, match[0], fmt.Sprint(`"pid":`, pid), 1),
				`"procStart":"`+starts[old]+`"`,
			)
		}
		text := created.ReplaceAllString(strings.Join(objects, "{"), `"createdAt":"2020-01-01T00:00:00Z"`)
		put(t, home.Path(name), secrets.Replace(text))
	}
	var background []Listed
	for _, l := range r.Agents {
		if l.PID = pids[l.PID]; l.Kind == "background" {
			background = append(background, l)
		}
	}
	return home, background
}

func readAll(home Home) Listing {
	return (&Registry{Home: home}).Read(true, (&Prober{Home: home}).Process().Alive)
}

func TestTheFilesGiveTheAnswerThatTheCLIGave(t *testing.T) {
	paths, _ := filepath.Glob("testdata/registry/*.json")
	if len(paths) == 0 {
		t.Fatal("no recordings")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			home, agents := restore(t, path, strings.NewReplacer())
			listing := readAll(home)
			if listing.Err != nil || listing.DecodeErr != nil || len(listing.Sessions) != len(agents) {
				t.Fatalf("%d sessions, want %d: %v, %v", len(listing.Sessions), len(agents), listing.Err, listing.DecodeErr)
			}
			for _, l := range agents {
				s := home.Session(l.ID)
				if s == nil || !l.Agrees(s) || s.Name != l.Name || s.SessionID != l.SessionID || s.WaitingFor != l.WaitingFor ||
					s.unreadable() != nil {
					t.Fatalf("the CLI said %+v\nthe files say %+v", l, s)
				}
				if frozen := strings.Contains(path, "stop-worker") && l.Name == "busy"; s.Frozen != frozen {
					t.Errorf("%s: frozen is %v", l.Name, s.Frozen)
				}
			}
			if lock := (&Prober{Home: home}).Process(); lock.Frozen != strings.Contains(path, "stop-daemon") {
				t.Errorf("the lock reads %+v", lock)
			}
		})
	}
}

func TestNoTokenOfTheCLIReachesAnything(t *testing.T) {
	const token = "sk-very-secret"
	for name, damage := range map[string][]string{
		"sound files":   nil,
		"corrupt files": {`"backend"`, token, `"decModes"`, token},
		"changed shapes": {`"tempo":"`, `"tempo":["` + token + `"],` +
			`"was":"`, `"attempt":`, `"attempt":"` + token + `","was":`},
		"a date unheard of": {`"updatedAt":"`, `"updatedAt":"` + token},
	} {
		secrets := append([]string{"REDACTED", token, "env-key", token, "--permission-mode", token}, damage...)
		home, _ := restore(t, "testdata/registry/daemon.json", strings.NewReplacer(secrets...))
		if roster, _ := os.ReadFile(home.Path("daemon", "roster.json")); !strings.Contains(string(roster), token) {
			t.Fatal("the token was not planted")
		}
		listing := readAll(home)
		all := fmt.Appendf(nil, "%+v %v %+v", listing, listing.DecodeErr, (&Prober{Home: home}).Process())
		for _, s := range listing.Sessions {
			all = fmt.Appendf(all, "%+v %+v %v", *s, *s.Job, s.Err)
		}
		if len(listing.Sessions) == 0 || (listing.Sessions[0].Err == nil) != (damage == nil) ||
			strings.Contains(string(all), token) {
			t.Errorf("%s: %s", name, all)
		}
	}
}

const workingJob = `{"state":"working","tempo":"active","name":"auth","sessionId":"a1",` +
	`"createdAt":"2020-01-01T00:00:00Z"}`

func worker(pid int, start, status string) string {
	return fmt.Sprintf(`{"pid":%d,"procStart":%q,"jobId":"a1","status":%q}`, pid, start, status)
}

func TestAFileRewrittenInPlace(t *testing.T) {
	home := Home(t.TempDir())
	pid, start := sleeper(t, false)
	registry, path := Registry{Home: home}, home.Path("sessions", fmt.Sprint(pid, ".json"))
	put(t, home.Path("jobs", "a1", "state.json"), workingJob)
	status := func() Status { return registry.Read(false, false).Sessions[0].Status }

	// On a busy machine the moment can pass between the write and the read.
	if !proc.Until(t.Context(), time.Minute, func() bool {
		now := time.Now()
		putDated(t, path, worker(pid, start, "busy"), now)
		before := status()
		putDated(t, path, worker(pid, start, "idle"), now)
		return before == Busy && status() == Idle
	}) {
		t.Fatal("a second write within one tick of the file system's clock is never seen")
	}
	if putDated(t, path, `{"pid":`, time.Now().Add(tornGrace*9/10)); status() != Idle {
		t.Error("a half-written file ended the session")
	}
	if putDated(t, path, `{"pid":`, longAgo()); registry.Read(false, false).DecodeErr == nil {
		t.Error("a file that stays corrupt is not reported")
	}
}

func TestAJobThatTurnsCorruptKeepsItsName(t *testing.T) {
	home := Home(t.TempDir())
	registry, path := Registry{Home: home}, home.Path("jobs", "a1", "state.json")
	put(t, path, workingJob)
	registry.Read(true, false)
	for _, text := range []string{"", "{", "{}", "[1]", "null", `{"state":7}`} {
		putDated(t, path, text, longAgo())
		if s := registry.Read(true, false).Sessions[0]; s.Err == nil || s.Name != "auth" {
			t.Errorf("%q reads as %+v", text, s.Job)
		}
	}
	if put(t, path, workingJob); registry.Read(false, false).Sessions[0].Err != nil {
		t.Error("it does not recover")
	}
}

func TestAFileThatCouldNotBeOpenedIsTriedAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "daemon.lock")
	putDated(t, path, `{"pid":7}`, longAgo())
	file := cached[lockFile]{
		stamp: filestamp.Of(path),
		read:  true,
		err:   &os.PathError{Op: "open", Path: path, Err: syscall.EMFILE},
	}
	if !file.refresh(path) || file.value.PID != 7 || file.refresh(path) {
		t.Errorf("got %+v", file)
	}
}

func TestFinishedJobsAreNotPolled(t *testing.T) {
	home := Home(t.TempDir())
	registry, path := Registry{Home: home}, home.Path("jobs", "a1", "state.json")
	putDated(t, path, `{"state":"done","tempo":"idle"}`, longAgo())
	first := registry.Read(true, false).Sessions[0]
	putDated(t, path, `{"state":"stopped","tempo":"idle"}`, longAgo())
	if registry.Read(false, false).Sessions[0] != first || len(registry.Unsettled()) > 0 {
		t.Error("a finished job is read or watched between sweeps")
	}
	if s := registry.Read(true, false).Sessions[0]; s.State != Stopped {
		t.Errorf("a sweep reads it as %s", s.State)
	}
}

func TestAFolderWhoseNameIsNoIDIsNoJob(t *testing.T) {
	home := Home(t.TempDir())
	for _, name := range []string{"--all", "a\x1b[2Jb", "a b"} {
		put(t, home.Path("jobs", name, "state.json"), workingJob)
	}
	if sessions := readAll(home).Sessions; len(sessions) > 0 {
		t.Errorf("%q is taken for an id", sessions[0].ID)
	}
}

func TestTheSocketIsWhereTheCLIPutsIt(t *testing.T) {
	if got, want := Home(
		"/home/dev/.claude",
	).Socket(), fmt.Sprintf(
		"/tmp/cc-daemon-%d/cad15b95/control.sock",
		os.Getuid(),
	); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if Home("/home/e\u0301").Socket() != Home("/home/\u00e9/").Socket() {
		t.Error("two spellings of one folder give two sockets")
	}
}

func requireShowable(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.ContainsFunc(
			text,
			func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) },
		) {
			t.Fatalf("%q is not safe to show", text)
		}
	}
}

func FuzzJob(f *testing.F) {
	f.Add([]byte(workingJob))
	f.Add([]byte(`{"state":"\u001b[2J","tempo":"\r","detail":"\u202e","intent":"\u009b1m","needs":"approve Bash: a\rb",
		"block":{"questions":[{"question":"\u0007","options":[{"label":"\u001b]0;","description":"\b"}]}]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var file jobFile
		if json.Unmarshal(data, &file) != nil {
			return
		}
		s := Session{Job: file.job("a1")}
		s.State = s.derive(time.Now())
		if requireShowable(t, s.Name, s.Detail, s.Needs, text.OfError(s.unreadable())); s.Name == "" {
			t.Fatal("it has no name")
		}
		for _, q := range s.Questions {
			requireShowable(t, q.Question)
			for _, option := range q.Options {
				requireShowable(t, option.Label, option.Description)
			}
		}
	})
}
