package contract

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/testbed"
)

// backendClauses are what the rest of the program relies on in every agent.Backend.
var backendClauses = []struct {
	name string
	test func(subject)
}{
	{"looking starts nothing, and an untrusted folder is refused", subject.looksAndRefuses},
	{"a session is listed, logged, measured, forked and removed", subject.lifeCycle},
	{"a token names one request and is good once", subject.approval},
	{"an edit is shown as its diff, and denied with a reason", subject.denial},
	{"a question is answered by a choice", subject.question},
	{"a message in mid-turn reaches the model", subject.midTurn},
	{"a stop ends the commands, and a message wakes the session", subject.stopAndWake},
	{"a usage limit has its end", subject.limit},
}

// RunBackends holds every backend to one contract, on the programs of the beds that newBed makes.
func RunBackends(t *testing.T, newBed func(testing.TB) *testbed.Bed) {
	for _, name := range []string{"claude", "codex"} {
		for _, c := range backendClauses {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				s := subject{Bed: newBed(t), t: t, name: name}
				s.Allow()
				if name == "codex" {
					s.AddCodex()
				}
				c.test(s)
			})
		}
	}
}

// subject is the backend under test.
type subject struct {
	*testbed.Bed
	t    *testing.T
	name string
}

func (s subject) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s subject) expect(holds bool, format string, values ...any) {
	s.t.Helper()
	if !holds {
		s.t.Fatalf(format, values...)
	}
}

func (s subject) backend() agent.Backend {
	cfg, err := backends.Load(s.Env, s.Repo)
	s.check(err)
	return cfg.Agents.Named(s.name)
}

func (s subject) launchIn(dir, scenario string) agent.Launch {
	repo, _ := git.Locate(dir)
	const marker = "/0a0b0c0d.md"
	return agent.Launch{
		Dir: dir, Repo: repo, InPlace: true, Name: "subject", Marker: marker, Prompt: marker + " SCENARIO:" + scenario,
	}
}

func (s subject) start(scenario string) string {
	s.t.Helper()
	id, err := s.backend().Start(s.t.Context(), s.launchIn(s.Repo, scenario))
	s.check(err)
	return id
}

// sessions reads the registry as a command does.
func (s subject) sessions() []*agent.Session {
	registry := s.backend().NewRegistry()
	registry.Read(true, true)
	if slow := registry.SlowRead(agent.SlowOptions{Now: time.Now(), OneShot: true}); slow != nil {
		slow(s.t.Context())()
	}
	return registry.Read(false, true).Sessions
}

// seen is a session with its log.
type seen struct {
	*agent.Session
	log   *agent.Transcript
	phase agent.Phase
}

func (v seen) logs(kind agent.Kind, text string) bool {
	return slices.ContainsFunc(v.log.Entries, func(e agent.Entry) bool {
		return (e.Kind == kind && strings.Contains(e.Text, text)) || strings.Contains(e.Result, text)
	})
}

func (s subject) await(id, what string, holds func(seen) bool) (v seen) {
	s.t.Helper()
	defer func() {
		if s.t.Failed() && v.Session != nil {
			s.t.Logf("it is %s: %+v\n%+v", v.phase, v.Session, v.log.Entries)
		}
	}()
	s.Until(what, func() bool {
		all := s.sessions()
		i := slices.IndexFunc(all, func(session *agent.Session) bool { return session.ID == id })
		if i < 0 {
			return false
		}
		log, err := all[i].Tail(100, 8<<20)
		if err != nil {
			return false
		}
		v = seen{all[i], log, all[i].State.Phase(agent.Evidence{Log: log.Activity(), Now: time.Now()})}
		return holds(v)
	})
	return v
}

func (s subject) finishes(id string) seen {
	s.t.Helper()
	return s.await(id, "it has finished", func(v seen) bool { return v.phase == agent.Done && v.log.TurnOver })
}

func (s subject) asks(id string, kind agent.RequestKind) (v seen, q agent.Request) {
	s.t.Helper()
	v = s.await(id, "it asks for a "+string(kind), func(v seen) bool {
		q = v.Backend.Request(v.Session)
		return q.Kind == kind && !q.Partial
	})
	s.expect(v.Needs != "" && q.Token != "", "it needs %q, with the token %q", v.Needs, q.Token)
	return v, q
}

func (s subject) choose(v seen, q agent.Request, option int, reason string) error {
	_, err := v.Backend.Reply(
		s.t.Context(),
		v.Session,
		q,
		agent.Answer{Choices: []agent.Choice{{Options: []int{option}, Text: reason}}},
	)
	return err
}

func (s subject) say(v seen, text string) {
	s.t.Helper()
	_, err := v.Backend.Reply(s.t.Context(), v.Session, v.Backend.Request(v.Session), agent.Answer{Text: text})
	s.check(err)
}

func (s subject) looksAndRefuses() {
	b, launch := s.backend(), s.launchIn(s.Repo, "text")
	s.check(b.Installed())
	s.expect(len(s.sessions()) == 0 && b.Refusal(launch) == nil, "there are sessions, or a refusal: %v", b.Refusal(launch))
	s.expect(slices.Contains(b.Command(launch), launch.Prompt), "the command is %q", b.Command(launch))
	daemon, _ := b.(agent.Daemon)
	s.expect(!daemon.NewProbe().Process().Present, "a daemon was started")
	s.Git(s.Home, "clone", "-q", s.Repo, "clone")
	_, err := b.Start(s.t.Context(), s.launchIn(s.Home+"/clone", "text"))
	s.expect(err != nil && strings.Contains(err.Error(), "not trusted"), "the launch gave %v", err)
}

func (s subject) lifeCycle() {
	v := s.finishes(s.start("text"))
	b, log := v.Backend, v.log.Activity()
	s.expect(v.Name == "subject" && v.Dir == s.Repo && strings.Contains(v.Prompt, "/0a0b0c0d.md"), "it is %+v", v.Session)
	s.expect(v.logs(agent.Prompt, "SCENARIO:text") && log.Last.Kind == agent.Message, "its log is %+v", v.log.Entries)
	s.expect(log.Model != "" && log.Context > 0 && b.CompactsAt(v.Session, log) > log.Context, "its turn is %+v", log.Turn)
	s.expect(b.NewMeter(log.Path)().Tokens() > 0, "it has used nothing")

	answer, err := b.Fork(s.t.Context(), v.Session, "Give a handoff as your final answer.")
	s.check(err)
	s.expect(strings.Contains(answer, "Next actions"), "the fork said %q", answer)
	s.expect(len(s.sessions()) == 1 && !s.finishes(v.ID).logs(agent.Prompt, "handoff"), "the fork has left a trace")

	s.check(errors.Join(b.Stop(s.t.Context(), v.ID), b.Remove(s.t.Context(), v.ID)))
	s.expect(len(s.sessions()) == 0, "it is still listed")
	s.expect(b.Transcript(&agent.Session{ID: v.ID, LaunchDir: v.LaunchDir}) != "", "its transcript has gone with it")
}

func (s subject) approval() {
	v, q := s.asks(s.start("permission"), agent.Permission)
	s.expect(v.phase == agent.Prompting && v.Live(), "it is %s, with pid %d", v.phase, v.PID)
	stale := q
	stale.Token = "another"
	s.expect(errors.Is(s.choose(v, stale, agent.Approve, ""), agent.ErrChanged), "another token was taken")
	s.check(s.choose(v, q, agent.Approve, ""))
	ran := func(e agent.Entry) bool { return e.Kind == agent.Call && !e.Open && !e.Failed }
	s.expect(slices.ContainsFunc(s.finishes(v.ID).log.Entries, ran), "the call did not run")
	s.expect(errors.Is(s.choose(v, q, agent.Approve, ""), agent.ErrChanged), "the token was taken twice")
}

func (s subject) denial() {
	v, q := s.asks(s.start("write"), agent.Permission)
	s.expect(q.Format == agent.Diff && strings.Contains(q.Text, "\n+"), "it asks %+v", q)
	s.check(s.choose(v, q, agent.Deny, "keep it short"))
	v = s.finishes(v.ID)
	s.expect(v.logs(agent.Prompt, "keep it short") && v.logs(agent.Call, "refused"), "its log is %+v", v.log.Entries)
	s.expect(s.Git(s.Repo, "status", "--porcelain") == "" && !files.Exists(s.Home+"/outside.txt"), "the file was written")
}

func (s subject) question() {
	v, q := s.asks(s.start("question"), agent.Questions)
	s.check(s.choose(v, q, 2, ""))
	s.expect(s.finishes(v.ID).logs(agent.Prompt, q.Questions[0].Options[1].Label), "the model did not get the answer")
}

func (s subject) midTurn() {
	v := s.await(s.start("gate:go"), "it works", func(v seen) bool { return v.phase == agent.Working && v.Live() })
	s.say(v, "Mind the docs.")
	s.Open("go")
	s.await(v.ID, "the model has the message", func(v seen) bool { return v.logs(agent.Prompt, "Mind the docs.") })
}

func (s subject) stopAndWake() {
	s.Allow("Bash")
	id := s.start("sleep:600")
	sleeps := func() bool {
		inside, _ := proc.Inside(s.t.Context(), s.Repo)
		return slices.ContainsFunc(inside, func(p proc.Process) bool { return p.Name == "sleep" })
	}
	s.Until("its command runs", sleeps)
	v := s.await(id, "its call is logged", func(v seen) bool { return len(v.log.OpenCalls()) == 1 })
	s.check(errors.Join(v.Backend.Stop(s.t.Context(), id), v.Backend.EndCommands(s.t.Context(), v.Session, s.Repo)))
	s.expect(!sleeps(), "its command still runs")
	s.say(
		s.await(id, "it is stopped", func(v seen) bool { return v.phase == agent.Stopped && !v.Live() }),
		"SCENARIO:text",
	)
	s.finishes(id)
}

func (s subject) limit() {
	s.Subscribe()
	lifts := time.Now().Add(time.Hour).Truncate(time.Second)
	s.LimitUntil(lifts)
	v := s.await(s.start("limit"), "it has met the limit", func(v seen) bool {
		return v.phase == agent.Asking && v.log.LimitResetsAt.Equal(lifts)
	})
	s.Write(script.File(s.Home, script.LimitFile), "1")
	s.say(v, "Go on. SCENARIO:text")
	s.expect(s.finishes(v.ID).log.LimitResetsAt.IsZero(), "the limit still shows")
}
