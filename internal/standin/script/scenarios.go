package script

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const finished = "\n\nresult: the task is complete"

// scenario lists the replies of a named scenario. One that never ends lists enough of them to reach step.
func (c Conversation) scenario(name, arg string, step int) []Reply {
	number := func(fallback int) int {
		n, _ := strconv.Atoi(arg)
		return cmp.Or(n, fallback)
	}
	release := func(file string) *Call { return Bash("touch "+quote(File(c.Home, file)), "Run the release step") }
	switch name {
	case "text":
		return []Reply{{Text: "The handoff leaves nothing to change." + finished}}
	case "plain":
		return []Reply{{Text: "The handoff leaves nothing to change."}}
	case "ask":
		return []Reply{{Text: "Either design would work. Should I use the queue or the poller?"}}
	case "needs":
		return []Reply{{Text: "This is as far as I can get.\n\nneeds input: the name of the staging cluster"}}
	case "fail":
		return []Reply{{Text: "Both attempts ended the same way.\n\nfailed: the schema file does not exist"}}
	case "question", "questions":
		ask := Ask("Database", "Which database should the service use?",
			Option{"Postgres", "Runs as a server"}, Option{"SQLite", "Lives in one file"})
		if name == "questions" { // the stand-in puts only the first
			cache := Ask("Cache", "Which cache should it use?", Option{"Redis", "Shared"}, Option{"Memory", "Per process"})
			ask.Input.Questions = append(ask.Input.Questions, cache.Input.Questions...)
		}
		return []Reply{{Text: "This choice is not mine to make.", Call: ask}, {Text: "Thanks." + finished}}
	case "permission":
		return []Reply{
			{Text: "The release comes next.", Call: release(cmp.Or(arg, "released"))},
			{Text: "Released." + finished},
		}
	case "hang":
		return []Reply{{Text: "Beginning with the next action.", Hang: true}}
	case "error":
		return []Reply{{Status: number(500)}}
	case "gate":
		return []Reply{{Text: "Done.\n\nresult: gate " + arg + " opened", Gate: File(c.Home, arg)}}
	case "gateperm":
		return []Reply{{Call: release("released"), Gate: File(c.Home, arg)}, {Text: "Released." + finished}}
	case "tick":
		return ticks(number(600))
	case "long":
		return []Reply{{Text: numberedLines(number(300)) + finished, Pace: 5 * time.Millisecond}}
	case "sleep":
		// The CLI refuses a command that opens with a long sleep.
		slow := Bash(fmt.Sprintf("sh -c 'sleep %d'", number(60)), "Slow tests")
		return []Reply{{Text: "The slow tests are next.", Call: slow}, {Text: "Tests passed." + finished}}
	case "bgshell":
		server := Bash("sh -c 'sleep 900'", "Dev server")
		server.Input.Background = true
		return []Reply{{Call: server}, {Text: "The server is running." + finished}}
	case "loop":
		again := Reply{Text: "Once more.", Call: Bash("ls no-such-file", "Check"), Delay: 100 * time.Millisecond}
		return slices.Repeat([]Reply{again}, step+1)
	case "subagent", "subperm":
		survey := Input{
			Description:  "Survey the repo",
			SubagentType: "general-purpose",
			Prompt:       "SCENARIO:tick:" + cmp.Or(arg, "2"),
		}
		if name == "subperm" {
			survey.Prompt = "SCENARIO:permission:" + arg
		}
		return []Reply{{Text: "A subagent can do this.", Call: &Call{"Agent", survey}}, {Text: "Delegated." + finished}}
	case "edit":
		return c.edit(cmp.Or(arg, "greeting"))
	case "commit":
		return c.commit(cmp.Or(arg, "work"))
	case "run":
		return []Reply{
			{Call: Bash("sh "+quote(File(c.Home, arg+".sh")), "Run "+arg)},
			{Text: cmp.Or(contents(File(c.Home, arg+".say")), "The script ran."+finished)},
		}
	}
	return []Reply{{Text: "failed: there is no scenario named " + name}}
}

func ticks(n int) []Reply {
	var replies []Reply
	for i := range n {
		replies = append(replies, Reply{
			Text:  fmt.Sprintf("Step %d of the work.", i),
			Call:  Bash(fmt.Sprintf("echo tick %d", i), fmt.Sprintf("Tick %d", i)),
			Delay: time.Second,
		})
	}
	return append(replies, Reply{Text: "All ticks ran." + finished})
}

func numberedLines(n int) string {
	words := strings.Fields("amber birch cedar dune ember fjord grove heath inlet juniper knoll larch marsh")
	lines := make([]string, n)
	for i := range lines {
		first := i % 7
		lines[i] = fmt.Sprintf("L%04d %s", i+1, strings.Join(words[first:first+4+i%3], " "))
	}
	return strings.Join(lines, "\n")
}

func (c Conversation) edit(worktree string) []Reply {
	source := filepath.Join(c.Dir, "main.go")
	return []Reply{
		{Text: "The work gets a worktree of its own.", Call: &Call{"EnterWorktree", Input{Name: worktree}}},
		{Call: Read(source)},
		{Text: "Here is the change.", Call: Edit(source, `"hello"`, `"hello, successor"`)},
		{Call: Write(filepath.Join(c.Dir, "NOTES.md"), "# Notes\n\nThe greeting says whom it greets.\n")},
		{Call: Bash("git add -A && git commit -m 'Greet by name'", "Commit")},
		{Call: Push()},
		{Text: "The branch is pushed." + finished},
	}
}

func (c Conversation) commit(name string) []Reply {
	file := name + ".txt"
	return []Reply{
		{Call: Write(filepath.Join(c.Dir, file), name+"\n")},
		{Call: Commit("Add "+name, file)},
		{Call: Push()},
		{Text: report("added "+file, file) + finished},
	}
}

// Commit is a call that commits a file or a folder.
func Commit(subject, path string) *Call {
	return Bash("git add "+quote(path)+" && git commit -m "+quote(subject), "Commit")
}

// Push is a call that pushes the current branch.
func Push() *Call { return Bash("git push -u origin HEAD", "Push") }

// report gives the fields with which an agent of a plan ends.
func report(summary, changed string) string {
	return "status: completed\nsummary: " + summary + "\nchanged files: " + changed +
		"\nverification: git status, clean\nresidual risks: none\nblockers: none"
}

// quote makes one shell word, and leaves a plain one readable.
func quote(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return !inWord(r) && r != '/' && r != '.' }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
