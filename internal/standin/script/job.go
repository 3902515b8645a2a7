package script

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// stepDelay is the pause before each step of a job, so that a person can see it at work.
const stepDelay = 600 * time.Millisecond

// job is what a session does when nothing picks a scenario. Its own writes must not change the number of its steps,
// since it is worked out afresh for each of them.
func (c Conversation) job(prompt string) []Reply {
	first := Say("I will start from the recent history.", Bash("git log --oneline -5", "Show recent commits"))
	brief := prompt
	if files := namedFiles(prompt); len(files) > 0 {
		brief = contents(files[0]) + "\n" + prompt
		first = Say("I will start with the handoff.", Read(files[0]))
	}
	task := filepath.Base(c.Dir)
	file := target(c.Dir, scope(brief), task)
	path := filepath.Join(c.Dir, file)
	inspect := Bash("git status --short --branch", "Check the working tree")
	if exists(path) {
		inspect = Read(path)
	}
	replies := []Reply{first, Say("Next, where the work stands.", inspect)}

	if c.ReadOnly {
		replies = append(replies, Say(report("the change belongs in "+file, "none")+"\n\nresult: surveyed "+file))
	} else {
		write := Write(path, contents(path)+remark(file, "Carried on from the handoff in "+task+"."))
		replies = append(replies, Say("The change belongs in "+file+".", write), Do(Commit("Update "+file, file)))
		if c.hasRemote() {
			replies = append(replies, Do(Push()))
		}
		replies = append(replies, Say(report("updated "+file, file)+"\n\nresult: updated "+file))
	}
	for i := range replies {
		replies[i].Delay = stepDelay
	}
	return replies
}

// scope is the first path after "edit only:", or "".
func scope(brief string) string {
	for _, opening := range []string{"edit only:", "Edit only:", "EDIT ONLY:"} {
		_, rest, _ := strings.Cut(brief, opening)
		for word := range strings.FieldsSeq(rest) {
			if strings.Trim(word, "-*") != "" {
				return strings.TrimRight(strings.TrimLeft(word, "`"), "`,;.")
			}
		}
	}
	return ""
}

// target names a file inside a scope, which is a file, a folder or a glob.
func target(dir, scope, task string) string {
	scope = strings.ReplaceAll(scope, "**/", "")
	switch {
	case !filepath.IsLocal(scope):
		return filepath.Join("notes", task+".md")
	case strings.HasSuffix(scope, "/*"), strings.HasSuffix(scope, "/**"):
		return filepath.Join(filepath.Dir(scope), task+".md")
	case strings.Contains(scope, "*"):
		return strings.ReplaceAll(scope, "*", task)
	case exists(filepath.Join(dir, scope)), filepath.Ext(scope) != "":
		return scope
	}
	return filepath.Join(scope, task+".md")
}

// remark is a line that leaves a file of that kind valid.
func remark(file, text string) string {
	switch filepath.Ext(file) {
	case ".md", ".txt":
		return text + "\n"
	case ".go", ".js", ".ts":
		return "// " + text + "\n"
	}
	return "# " + text + "\n"
}

func (c Conversation) hasRemote() bool {
	getURL := proc.Command{Path: "git", Args: []string{"remote", "get-url", "origin"}, Dir: c.Dir}
	_, err := proc.Run(context.Background(), getURL)
	return err == nil
}
