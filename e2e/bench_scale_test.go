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
			readingCommands(b, bed, &table)
			actingCommands(b, bed, &table)
			laterKeys(b, bed, &table)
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

	keys := keyTimer{term: term, table: table}
	keys.press(keyStep{"G", ""})
	keys.press(keyStep{"g", "▸  ▲ ready"})
	keys.time("`j`", []keyStep{{"j", ""}, {"k", ""}})
	keys.time("`G`", []keyStep{{"G", "▸  ✓"}, {"g", "▸  ▲"}})
	keys.time("`tab`", []keyStep{{"\t", "▌Screen"}, {"h", "▌Log"}})
	keys.time("to the Handoff pane", []keyStep{{"h", "its prompt"}, {"l", "▌Log"}})
	keys.time("to the diff", []keyStep{{"hh", "1 file, +1"}, {"ll", "▌Log"}})
	keys.time("`z`", []keyStep{{"z", ""}, {"z", "VERDICT"}})
	keys.time("a letter of a filter", []keyStep{{"/v", "filter v"}, {esc, "? help"}, {"g", "▸  ▲"}})
	keys.time("`2`", []keyStep{{"2", "NEXT ACTION"}, {"1", "VERDICT"}})
	keys.time("`?`", []keyStep{{"?", "Verdicts"}, {"?", "? help"}})
	keys.time("`n` to its dry run", []keyStep{{"n", "enter launch"}, {"q", "? help"}})
	keys.time("`r` to its request", []keyStep{{"r", "enter send"}, {esc, "? help"}})
	keys.time("`L` to its steps", []keyStep{{"L", "Fast-forward"}, {"q", "? help"}})
	keys.time("`x` to its refusal", []keyStep{{"x", "│ ✕"}, {"q", "? help"}})
	term.Send("q")
	term.Exit()
}

// laterKeys times the keys that need what the acting commands have left: teardowns, activity and a red check.
func laterKeys(b *testing.B, bed *testbed.Bed, table *figures) {
	r := round{b: b, bed: bed, name: "red"}
	r.run("", "relay", "--name", r.name, "--task", "Add it. SCENARIO:commit:"+r.name)
	r.awaitReady()
	r.openRedPull()
	term := bed.Terminal(bed.Repo, benchCols, benchRows, product)
	term.Wait("check `test` failed")
	keys := keyTimer{term: term, table: table}
	keys.press(keyStep{"G", ""})
	keys.press(keyStep{"g", "blocked"})
	keys.time("`3`", []keyStep{{"3", "launched"}, {"1", "VERDICT"}})
	keys.time("`i`", []keyStep{{"i", "task"}, {esc, "? help"}})
	keys.time("`H` to its dry run", []keyStep{{"H", "enter hand"}, {"q", "? help"}})
	keys.time("`f` to its message", []keyStep{{"f", "> --- FAIL"}, {"q", "? help"}})
	keys.time("`u` to its list", []keyStep{{"u", "landed · "}, {esc, "? help"}})
	term.Send("q")
	term.Exit()
}

const esc = "\x1b"

// keyStep is a key, and the first text that only its effect puts on the screen.
type keyStep struct{ key, shows string }

type keyTimer struct {
	term    *testbed.Terminal
	table   *figures
	presses int
}

// time times the first step. The others lead back.
func (k *keyTimer) time(name string, steps []keyStep) {
	k.table.add("key "+name+", ms", ms(median(runs, func(int) time.Duration {
		took := k.press(steps[0])
		for _, back := range steps[1:] {
			k.press(back)
		}
		return took
	})))
}

func (k *keyTimer) press(s keyStep) time.Duration {
	k.presses++
	time.Sleep(time.Duration(60+k.presses*7%17) * time.Millisecond) // out of step with the frames
	before := k.term.Screen()
	return timed(func() {
		k.term.Send(s.key)
		k.term.WaitFunc("a key's effect, "+s.shows, func(screen string) bool {
			return screen != before && strings.Contains(screen, s.shows)
		})
	})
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
