package script

import (
	"cmp"
	"strings"
)

const (
	featureCode = `# pages ITEMS SIZE prints the number of pages that hold ITEMS items.
pages() {
	echo $(($1 / $2))
}
`
	featureTest = `. ./NAME.sh

expect() {
	got=$(pages "$1" "$2")
	[ "$got" = "$3" ] || { echo "FAIL: pages $1 $2 is $got, want $3"; exit 1; }
}

expect 0 10 0
expect 20 10 2
expect 21 10 3
echo "ok: 3 cases"
`
	featureNotes = "Source NAME.sh and call pages ITEMS SIZE.\n"

	// Apostrophes stand for backquotes, which a raw string cannot hold.
	featureReport = `## What changed

'pages' in 'NAME.sh' gives the number of pages for a list. Its **three test cases** pass, and the branch is pushed.

| File | Purpose | State |
|---|---|---|
| 'NAME.sh' | the function | new |
| 'NAME_test.sh' | an empty list, full pages, a partial page | new |
| 'NAME.txt' | how to call it | new |

### How it went

1. The first version divided and rounded down, so the test of a *partial* page failed.
2. It now adds one less than the page size before it divides:

'''sh
pages() {
	echo $((($1 + $2 - 1) / $2))
}
'''

### Left for you

- A page size of 0 is a division by zero.
  - The callers could check it, or
  - the function could refuse it.
- Nothing calls the function yet.

result: added pages to NAME.sh, with tests`
)

// feature works as a real model does: with a task list, parallel calls, a subagent, a test that fails and is mended, a
// compaction and a report in Markdown. Its argument is NAME, or NAME:GATE to leave the files uncommitted until the gate
// opens.
func (s scene) feature() []Reply {
	name, gate, gated := strings.Cut(cmp.Or(s.arg, "paging"), ":")
	fill := strings.NewReplacer("NAME", name, "'", "`").Replace
	code := name + ".sh"
	test := name + "_test.sh"
	notes := name + ".txt"

	runTests := Bash("sh "+quote(test), "Run the tests")
	commit := Say("All three cases pass.", Commit("Add "+name, code, test, notes))
	if gated {
		commit = commit.When(File(s.Home, gate))
	}
	return []Reply{
		Say("I will list the steps first.", AddTask("Write the function"), AddTask("Test it"), AddTask("Push the branch")),
		Do(StartTask(1), Delegate("Look for existing helpers", markerPrefix+"survey:pages")),
		Do(Bash("git log --oneline -3", "Show recent commits"), Bash("ls", "List the files")),
		Say("Now the function and its test.", Write(s.path(code), featureCode), Write(s.path(test), fill(featureTest))),
		Do(Write(s.path(notes), fill(featureNotes))),
		Do(FinishTask(1), StartTask(2), runTests),
		Say("The last, partial page is not counted.", Edit(s.path(code), "$(($1 / $2))", "$((($1 + $2 - 1) / $2))")),
		Do(runTests).FillingContext(),
		Do(FinishTask(2), StartTask(3)),
		commit,
		Do(Push()),
		Do(FinishTask(3)),
		Say(fill(featureReport)),
	}
}

// survey is a subagent's search of the history for a word.
func (s scene) survey() []Reply {
	return []Reply{
		Do(Bash("git log --oneline --grep "+quote(s.arg), "Search the history")),
		Say("No commit mentions \"" + s.arg + "\"."),
	}
}
