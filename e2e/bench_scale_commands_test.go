//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/standin/github"
	"handoff-tui/internal/testbed"
)

func readingCommands(b *testing.B, bed *testbed.Bed, table *figures) {
	run := func(name string, args ...string) {
		table.add("`"+name+"`, ms", ms(timeCommand(b, bed, runs, append([]string{product}, args...)...)))
	}
	run("status --json", "status", "--json")
	run("health", "health")
	run("handoffs", "handoffs")
	run("activity", "activity")
	run("logs", "logs", "past-0001")
	run("relay --dry-run", "relay", "--dry-run", "HANDOFF.md")
	run("send", "send", "HANDOFF.md", "--to", "file:../sent.md")
	body := bed.Write(filepath.Join(bed.Home, "body.md"), "## Done\n\n- The greeting\n")
	table.add("`new`, ms", ms(timeCommand(b, bed, runs, "sh", "-c", `exec handoff-tui new --format memory <"$0"`, body)))
	run("pickup", "pickup")
}

// actingCommands takes several pieces of work from their launch to the base, and gives the median of each command.
func actingCommands(b *testing.B, bed *testbed.Bed, table *figures) {
	const count = 5
	play := func(stem string, life func(*round)) {
		rounds := make([]round, count)
		for i := range rounds {
			rounds[i] = round{b: b, bed: bed, name: fmt.Sprint(stem, "-", i)}
			life(&rounds[i])
		}
		for step, label := range rounds[0].labels {
			table.add(label+", ms", ms(median(count, func(i int) time.Duration { return rounds[i].took[step] })))
		}
	}
	play("pushed", (*round).landByPush)
	if err := bed.World.AddGitHub(b.Context(), productPath); err != nil {
		b.Fatal(err)
	}
	play("pulled", (*round).landByPull)
}

// round is the life of one piece of work.
type round struct {
	b      *testing.B
	bed    *testbed.Bed
	name   string
	labels []string
	took   []time.Duration
}

func (r *round) landByPush() {
	file := r.bed.Write(filepath.Join(r.bed.Home, r.name+".md"), benchHandoff(r.name, "commit:"+r.name))
	r.run("`relay`", "relay", file)
	r.awaitReady()
	r.run("`reply`", "reply", r.name, "Thank you.")
	r.awaitReady()
	r.run("`stop`", "stop", r.name)
	r.run("`continue`", "continue", r.name)
	r.awaitReady()
	r.run("`relaunch`", "relaunch", r.name, "--note", "Once more. SCENARIO:text")
	r.awaitReady()
	if red := r.bed.Run(r.bed.Repo, product, "land", r.name, "--gate", "false", "--yes"); red.Code == 0 {
		r.b.Fatal("it has landed with a red gate")
	}
	r.run("`fix`", "fix", r.name)
	r.run("", "stop", "--after-turn", r.name)
	r.run("`land`", "land", r.name, "--gate", "true", "--yes")
	r.run("`cleanup`", "cleanup", r.name, "--yes")
	r.run("`restore`", "restore", r.name)
	r.run("", "cleanup", r.name, "--yes")
}

func (r *round) landByPull() {
	r.run("`relay --task`", "relay", "--name", r.name, "--task", "Add it. SCENARIO:commit:"+r.name)
	r.awaitReady()
	r.run("`relay --from --dry-run`", "relay", "--from", r.name, "--dry-run")
	r.run("`relay --from`", "relay", "--from", r.name)
	r.awaitReady()
	number := r.openRedPull()
	r.run("`fix` for a red check", "fix", r.name, "--yes")
	r.bed.Pull(number, func(p *github.Pull) { p.Checks[0].Conclusion = "SUCCESS" })
	r.run("", "stop", "--after-turn", r.name)
	r.run("`land` that merges", "land", r.name, "--yes")
}

func (r *round) openRedPull() (number int) {
	r.run("`land --pr`", "land", r.name, "--pr", "--no-gate", "--yes")
	r.bed.GitHub(func(s *github.State) {
		number = len(s.Pulls)
		s.Pulls[number-1].Checks = []github.Check{{Name: "test", Conclusion: "FAILURE", Log: "--- FAIL: TestIt"}}
	})
	return number
}

// run times a command. One without a label is left out of the table.
func (r *round) run(label string, args ...string) {
	took := timeCommand(r.b, r.bed, 1, append([]string{product}, args...)...)
	if label != "" {
		r.labels, r.took = append(r.labels, label), append(r.took, took)
	}
}

func (r *round) awaitReady() {
	r.bed.Until(r.name+" is ready", func() bool {
		for line := range strings.Lines(r.bed.Run(r.bed.Repo, product, "status").Stdout) {
			if strings.Contains(line, " "+r.name+" ") && strings.Contains(line, "▲ ready") {
				return true
			}
		}
		return false
	})
}
