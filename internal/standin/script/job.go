package script

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// thought is the pause before each step of a job, so that a person can see it at work.
const thought = 600 * time.Millisecond

// job is what a session does when nothing picks a scenario. Its own writes must not change the number of its steps,
// since it is worked out afresh for each of them.
func (c Conversation) job(prompt string) []Reply {
	replies := []Reply{
		{Text: "I will start from the recent history.", Call: Bash("git log --oneline -5", "Show recent commits")},
	}
	brief := prompt
	if files := namedFiles(prompt); len(files) > 0 {
		brief = contents(files[0]) + "\n" + prompt
		replies[0] = Reply{Text: "I will start with the handoff.", Call: Read(files[0])}
	}
	task := filepath.Base(c.Dir)
	file := target(c.Dir, scope(brief), task)
	path := filepath.Join(c.Dir, file)
	look := Bash("git status --short --branch", "Check the working tree")
	if exists(path) {
		look = Read(path)
	}
	replies = append(replies, Reply{Text: "Next, where the work stands.", Call: look})

	if c.ReadOnly {
		replies = append(replies, Reply{Text: report("the change belongs in "+file, "none") + "\n\nresult: surveyed " + file})
	} else {
		replies = append(
			replies,
			Reply{
				Text: "The change belongs in " + file + ".",
				Call: Write(path, contents(path)+remark(file, "Carried on from the handoff in "+task+".")),
			},
			Reply{Call: Commit("Update "+file, file)},
		)
		if c.hasRemote() {
			replies = append(replies, Reply{Call: Push()})
		}
		replies = append(replies, Reply{Text: report("updated "+file, file) + "\n\nresult: updated " + file})
	}
	for i := range replies {
		replies[i].Delay = thought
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
	_, err := proc.Run(
		context.Background(),
		proc.Command{Path: "git", Args: []string{"remote", "get-url", "origin"}, Dir: c.Dir},
	)
	return err == nil
}
