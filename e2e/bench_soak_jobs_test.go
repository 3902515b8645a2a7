//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"time"

	"handoff-tui/internal/standin/github"
	"handoff-tui/internal/standin/script"
)

// jobKind is what the sessions of a job do.
type jobKind string

const (
	featureJob  jobKind = "feature"
	askingJob   jobKind = "asking"
	marathonJob jobKind = "marathon"
)

// landRoute is how the work of a job reaches the base.
type landRoute string

const (
	byPush landRoute = "push"
	byPull landRoute = "pull"
	byAuto landRoute = "auto"
)

// soakJob is one handoff, from its launch to its cleanup. Its files, its worktree and its branch all bear its name.
type soakJob struct {
	name   string
	kind   jobKind
	route  landRoute
	laps   int
	random *rand.Rand
	began  time.Time

	// What the user has still to do.
	handOff, discard bool

	// What the user has done.
	launched, drafted bool
	acted             time.Time // when the last command ended
	replies, fixes    int
}

var jobName = regexp.MustCompile(`j\d+-[a-z]+-[a-z]+-(red|green)`)

// runJobs sees one job after another through, until the time is up.
func (s *soak) runJobs(ctx context.Context, lane int) {
	for n := lane; ; n += *soakLanes {
		random := s.random(n)
		if !pause(ctx, random, 8*time.Second) {
			return
		}
		j := newSoakJob(n, random)
		s.mu.Lock()
		s.jobs = append(s.jobs, j)
		s.mu.Unlock()
		s.writeScripts(j)
		s.seeThrough(j)
	}
}

func newSoakJob(n int, random *rand.Rand) *soakJob {
	j := &soakJob{
		kind:   []jobKind{featureJob, askingJob, marathonJob}[random.IntN(3)],
		route:  []landRoute{byPush, byPull, byAuto}[random.IntN(3)],
		laps:   5 + random.IntN(4),
		random: random,
		began:  time.Now(),
	}
	check := "green"
	if j.route != byPush && random.IntN(2) == 0 {
		check = "red"
	}
	j.name = fmt.Sprintf("j%03d-%s-%s-%s", n, j.kind, j.route, check)
	j.handOff = j.kind != askingJob && random.IntN(2) == 0
	j.discard = check == "green" && random.IntN(2) == 0 // a restored row has no session that could mend a check
	return j
}

func (s *soak) handoffOf(j *soakJob) string {
	return filepath.Join(s.Repo, ".claude", "handoffs", j.name+".md")
}

// ranFile gets a line from each command of an asking job that has run.
func (s *soak) ranFile(j *soakJob) string { return script.File(s.Home, j.name+".ran") }

// forbidden is the word in the commands that the user denies.
const forbidden = "forbidden"

// writeScripts writes a job's handoff, and what its sessions do.
func (s *soak) writeScripts(j *soakJob) {
	s.Script(j.name, fmt.Sprintf("echo mended >%s.mend && git add -A && git commit -qm Mend", j.name), "")
	switch j.kind {
	case featureJob:
		const uncommittedFor = 8 * time.Second
		time.AfterFunc(uncommittedFor, func() { s.Open(j.name + "-go") })
		s.Write(s.handoffOf(j), benchHandoff(j.name, "feature:"+j.name+":"+j.name+"-go"))
	case marathonJob:
		s.Write(s.handoffOf(j), benchHandoff(j.name, fmt.Sprintf("marathon:%d:%s", j.laps, j.name)))
	case askingJob:
		s.Write(s.handoffOf(j), "# "+j.name+"\n\n## Next steps\n\nRelease it, and ask before each step.\n")
		if err := script.Save(s.Home, script.OfHop(j.name, 1), s.askingScript(j)); err != nil {
			s.b.Fatal(err)
		}
	}
}

// askingScript has a forbidden command follow each that is approved, so that an approval which is sent twice shows.
func (s *soak) askingScript(j *soakJob) []script.Reply {
	step := func(word string) script.Reply {
		return script.Do(script.Bash("echo "+word+" >>"+s.ranFile(j), "Run a step of the release"))
	}
	channel := script.Question{
		Header: "Channel", Question: "Which channel gets the release?",
		Options: []script.Option{{Label: "Beta", Description: "A few users"}, {Label: "Stable", Description: "All"}},
	}
	commit := fmt.Sprintf("echo released >%s.txt && git add -A && git commit -qm Release", j.name)
	return []script.Reply{
		step("build"),
		step(forbidden),
		script.Do(script.Ask(channel)),
		step(forbidden + "-too"),
		script.Say("needs input: the number of the version"),
		script.Do(script.Bash(commit, "Commit")),
		script.Say("result: released"),
	}
}

// addCI fails the commits of a red job until they are mended. Its log tells the scripted model how to do that.
func (s *soak) addCI() {
	const check = `for file in $(git diff --name-only "main...$COMMIT" -- '*-red.txt'); do
		git cat-file -e "$COMMIT:${file%.txt}.mend" 2>/dev/null && continue
		echo "--- FAIL: TestRelease SCENARIO:run:${file%.txt}"
		exit 1
	done`
	if err := s.World.AddGitHub(s.b.Context(), productPath); err != nil {
		s.b.Fatal(err)
	}
	s.GitHub(func(state *github.State) { state.CI, state.NeedsChecks = check, true })
}
