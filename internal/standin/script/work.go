package script

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

func (s scene) longAnswer() []Reply {
	words := strings.Fields("amber birch cedar dune ember fjord grove heath inlet juniper knoll larch marsh")
	lines := make([]string, s.number(300))
	for i := range lines {
		first := i % 7
		lines[i] = fmt.Sprintf("L%04d %s", i+1, strings.Join(words[first:first+4+i%3], " "))
	}
	return []Reply{{Text: strings.Join(lines, "\n") + finished, Pace: 5 * time.Millisecond}}
}

// commit is the smallest piece of work: one file, committed and pushed, and the report of a plan's agent.
func (s scene) commit() []Reply {
	name := cmp.Or(s.arg, "work")
	file := name + ".txt"
	return []Reply{
		Do(Write(s.path(file), name+"\n")),
		Do(Commit("Add "+name, file)),
		Do(Push()),
		Say(report("added "+file, file) + finished),
	}
}

// report gives the fields with which an agent of a plan ends.
func report(summary, changed string) string {
	return "status: completed\nsummary: " + summary + "\nchanged files: " + changed +
		"\nverification: git status, clean\nresidual risks: none\nblockers: none"
}

func (s scene) editInWorktree() []Reply {
	source := s.path("main.go")
	enter := Call{"EnterWorktree", Input{Name: cmp.Or(s.arg, "greeting")}}
	return []Reply{
		Say("The work gets a worktree of its own.", enter),
		Do(Read(source)),
		Say("Here is the change.", Edit(source, `"hello"`, `"hello, successor"`)),
		Do(Write(s.path("NOTES.md"), "# Notes\n\nThe greeting says whom it greets.\n")),
		Do(Bash("git add -A && git commit -m 'Greet by name'", "Commit")),
		Do(Push()),
		Say("The branch is pushed." + finished),
	}
}

func (s scene) runScript() []Reply {
	return []Reply{
		Do(Bash("sh "+quote(File(s.Home, s.arg+".sh")), "Run "+s.arg)),
		Say(cmp.Or(contents(File(s.Home, s.arg+".say")), "The script ran."+finished)),
	}
}

func (s scene) ticks() []Reply {
	var replies []Reply
	for i := range s.number(600) {
		tick := Bash(fmt.Sprintf("echo tick %d", i), fmt.Sprintf("Tick %d", i))
		replies = append(replies, Say(fmt.Sprintf("Step %d of the work.", i), tick).After(time.Second))
	}
	return append(replies, Say("All ticks ran."+finished))
}

func (s scene) subagent() []Reply { return delegation("tick:" + cmp.Or(s.arg, "2")) }

func delegation(scenario string) []Reply {
	return []Reply{
		Say("A subagent can do this.", Delegate("Survey the repo", markerPrefix+scenario)),
		Say("Delegated." + finished),
	}
}
