//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/testbed"
)

// BenchmarkSessions times every key and command with the stand-in at three sizes. A twentieth of the sessions are live.
func BenchmarkSessions(b *testing.B) {
	var table figures
	for _, size := range []struct{ sessions, live, repos int }{{10, 1, 1}, {100, 5, 2}, {1000, 50, 20}} {
		b.Run(fmt.Sprint(size.sessions), func(b *testing.B) {
			bed := standinBed(b)
			bed.Seed(size.sessions, size.live, size.repos)
			bed.Allow("Bash", "Write")
			bed.Write("HANDOFF.md", "# Greeting\n\n## Next steps\n\n1. Greet by name. SCENARIO:commit\n")
			time.Sleep(6 * time.Second) // until then every job is new enough to be read on each pass
			table.add("`status --json`, empty cache, ms", ms(timeCommand(b, bed, 1, product, "status", "--json")))
			table.add("first rows on screen, ms", ms(firstRows(bed, "▸", "q", product)))
			dashboard(b, bed, &table)
			commands(b, bed, &table)
		})
	}
	table.print("10 sessions", "100", "1,000")
}

func dashboard(b *testing.B, bed *testbed.Bed, table *figures) {
	term := bed.Terminal(bed.Repo, benchCols, benchRows, product)
	term.Wait("▲ ready")
	time.Sleep(5 * time.Second)
	table.add("CPU, % of a core", cpuShares(b, 30*time.Second, term.PID())[0])
	table.add("resident memory, MB", residentMB(b, term.PID()))

	// Each key is timed to the first text that only its effect puts on the screen.
	type step struct{ key, shows string }
	const esc = "\x1b"
	presses := 0
	press := func(s step) time.Duration {
		presses++
		time.Sleep(time.Duration(60+presses*7%17) * time.Millisecond) // out of step with the frames
		before := term.Screen()
		return timed(func() {
			term.Send(s.key)
			term.WaitFunc("a key's effect, "+s.shows, func(screen string) bool {
				return screen != before && strings.Contains(screen, s.shows)
			})
		})
	}
	press(step{"G", ""})
	press(step{"g", "▸  ▲ ready"})
	for _, k := range []struct {
		name  string
		steps []step // the first is timed, and the others lead back
	}{
		{"`j`", []step{{"j", ""}, {"k", ""}}},
		{"`G`", []step{{"G", "▸  ✓"}, {"g", "▸  ▲"}}},
		{"`tab`", []step{{"\t", "▌Screen"}, {"h", "▌Log"}}},
		{"to the Handoff pane", []step{{"h", "its prompt"}, {"l", "▌Log"}}},
		{"to the diff", []step{{"hh", "1 file, +1"}, {"ll", "▌Log"}}},
		{"`z`", []step{{"z", ""}, {"z", "VERDICT"}}},
		{"a letter of a filter", []step{{"/v", "filter v"}, {esc, "? help"}, {"g", "▸  ▲"}}},
		{"`2`", []step{{"2", "NEXT ACTION"}, {"1", "VERDICT"}}},
		{"`?`", []step{{"?", "Verdicts"}, {"?", "? help"}}},
		{"`n` to its dry run", []step{{"n", "enter launch"}, {"q", "? help"}}},
		{"`r` to its request", []step{{"r", "enter send"}, {esc, "? help"}}},
		{"`L` to its steps", []step{{"L", "Fast-forward"}, {"q", "? help"}}},
		{"`x` to its refusal", []step{{"x", "│ ✕"}, {"q", "? help"}}},
	} {
		table.add("key "+k.name+", ms", ms(median(runs, func(int) time.Duration {
			took := press(k.steps[0])
			for _, back := range k.steps[1:] {
				press(back)
			}
			return took
		})))
	}
	term.Send("q")
	term.Exit()
}

func commands(b *testing.B, bed *testbed.Bed, table *figures) {
	run := func(n int, name string, args ...string) {
		table.add("`"+name+"`, ms", ms(timeCommand(b, bed, n, append([]string{product}, args...)...)))
	}
	run(runs, "status --json", "status", "--json")
	run(runs, "health", "health")
	run(runs, "handoffs", "handoffs")
	run(runs, "logs", "logs", "past-0001")
	run(runs, "relay --dry-run", "relay", "--dry-run", "HANDOFF.md")
	run(runs, "send", "send", "HANDOFF.md", "--to", "file:../sent.md")
	body := bed.Write(filepath.Join(bed.Home, "body.md"), "## Done\n\n- The greeting\n")
	table.add("`new`, ms", ms(timeCommand(b, bed, runs, "sh", "-c", `exec handoff-tui new --format memory <"$0"`, body)))
	run(runs, "pickup", "pickup")
	finished := func() {
		bed.Until("the successor is ready", func() bool {
			_, row, _ := strings.Cut(bed.Run(bed.Repo, product, "status").Stdout, "▲ ready")
			first, _, _ := strings.Cut(row, "\n")
			return strings.Contains(first, "greeting")
		})
	}
	run(1, "relay", "relay", "HANDOFF.md")
	finished()
	run(1, "reply", "reply", "greeting", "Thank you.")
	finished()
	run(1, "stop", "stop", "greeting")
	run(1, "continue", "continue", "greeting")
	finished()
	run(1, "relaunch", "relaunch", "greeting", "--note", "Once more. SCENARIO:text")
	finished()
	run(runs, "relay --from --dry-run", "relay", "--from", "greeting", "--dry-run")
	if red := bed.Run(bed.Repo, product, "land", "greeting", "--gate", "false", "--yes"); red.Code == 0 {
		b.Fatal("it has landed with a red gate")
	}
	run(1, "fix", "fix", "greeting")
	bed.Run(bed.Repo, product, "stop", "--after-turn", "greeting")
	run(1, "land", "land", "greeting", "--gate", "true", "--yes")
	run(1, "cleanup", "cleanup", "greeting", "--yes")
	run(1, "restore", "restore", "greeting")
}

// BenchmarkTranscripts opens transcripts of four sizes, made of a real session's records repeated.
func BenchmarkTranscripts(b *testing.B) {
	bed := realBed(b)
	bed.Allow("Bash")
	id := bed.Start(bed.Repo, "long", "tick:8")
	bed.Until("it has finished", func() bool {
		return strings.Contains(bed.Run(bed.Repo, product, "status").Stdout, "done")
	})
	bed.Run(bed.Repo, product, "stop", id)
	paths, _ := filepath.Glob(filepath.Join(bed.ConfigDir, "projects", "*", id+"*.jsonl"))
	records, err := os.ReadFile(paths[0])
	if err != nil {
		b.Fatal(err)
	}
	file, err := os.OpenFile(paths[0], os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	var table figures
	size := len(records)
	for _, megabytes := range []int{1, 10, 100, 500} {
		for ; size < megabytes*1e6; size += len(records) {
			if _, err := file.Write(records); err != nil {
				b.Fatal(err)
			}
		}
		table.add("start to the log's tail on screen, ms", ms(firstRows(bed, "All ticks ran.", "q", product)))
		term := bed.Terminal(bed.Repo, benchCols, benchRows, product)
		term.Wait("All ticks ran.")
		table.add("resident memory then, MB", residentMB(b, term.PID()))
		term.Send("q")
		term.Exit()
		table.add("`logs --tail 20`, ms", ms(timeCommand(b, bed, runs, product, "logs", id, "--tail", "20")))
		table.add("`logs`, all of it, ms", ms(timeCommand(b, bed, 3, product, "logs", id)))
	}
	table.print("1 MB", "10 MB", "100 MB", "500 MB")
}
