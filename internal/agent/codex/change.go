package codex

import (
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/text"
)

// change is what an edit does to one file.
type change struct {
	path    string
	kind    string // add, delete or update
	movedTo string
	text    string // the file's content, or for an update its diff
}

func (c change) verb() string {
	switch c.kind {
	case "add":
		return "Write"
	case "delete":
		return "Delete"
	}
	return "Edit"
}

func (c change) name(dir string) string {
	if c.movedTo != "" {
		return agent.Relative(c.path, dir) + " → " + agent.Relative(c.movedTo, dir)
	}
	return agent.Relative(c.path, dir)
}

func pathsOf(changes []change, dir string) string {
	var names []string
	for _, c := range changes {
		names = append(names, c.name(dir))
	}
	return text.Some(names)
}

// diffOf joins the changes. Of several, each has a heading.
func diffOf(changes []change, dir string) string {
	var diff strings.Builder
	for _, c := range changes {
		if len(changes) > 1 {
			diff.WriteString(c.verb() + " " + strings.ReplaceAll(c.name(dir), "\n", `\n`) + "\n")
		}
		sign := map[string]string{"add": "+", "delete": "-"}[c.kind]
		for line := range strings.Lines(c.text) {
			diff.WriteString(sign + strings.TrimSuffix(line, "\n") + "\n")
		}
	}
	return diff.String()
}

// changesIn reads a patch in the form that the model writes.
func changesIn(patch string) []change {
	var changes []change
	for section := range strings.SplitSeq("\n"+patch, "\n*** ") {
		heading, body, _ := strings.Cut(section, "\n")
		action, path, _ := strings.Cut(heading, ": ")
		switch {
		case action == "Add File":
			changes = append(changes, change{path: path, kind: "add", text: strings.ReplaceAll("\n"+body, "\n+", "\n")[1:]})
		case action == "Delete File":
			changes = append(changes, change{path: path, kind: "delete"})
		case action == "Update File":
			changes = append(changes, change{path: path, kind: "update", text: body})
		case action == "Move to" && len(changes) > 0:
			changes[len(changes)-1].movedTo, changes[len(changes)-1].text = path, body
		}
	}
	return changes
}
