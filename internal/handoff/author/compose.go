package author

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// part is a section of a format, with the hint that its skeleton shows.
type part struct{ heading, hint string }

const keyFiles, changedFiles = "Key Files", "Changed files"

func parts(format handoff.Format) []part {
	switch format {
	case handoff.Memory:
		return []part{
			{"Done", "One line per item, and one item at least."},
			{"Remaining", "One line per item. The first is the next action."},
			{"Decisions", "What was decided, and why."},
			{keyFiles, "path — why it matters"},
		}
	case handoff.Payload:
		return []part{
			{"Goal", "One sentence."},
			{"Current state", "5 to 15 bullets."},
			{"Decisions made", "What was decided, and why."},
			{"Next steps", "A numbered list."},
			{"Additional context", "Optional."},
		}
	}
	return []part{
		{stoppedHeading, "What is done and verified, for a reader who has seen none of it."},
		{"In flight", "What is half done or uncommitted."},
		{nextHeading, "A numbered list. The first becomes next_action."},
		{"Open questions, risks, dependencies", "What could go wrong, and what was tried and failed."},
		{scopeHeading, "A line such as: edit only: api/, docs/limits.md"},
		{skillsHeading, "One at least."},
	}
}

func (p part) comment() string { return "<!-- " + p.hint + " -->" }

// Skeleton is a document for someone to fill in. It is refused until they have.
func Skeleton(format handoff.Format, f Facts) string {
	var body strings.Builder
	for _, p := range parts(format) {
		fmt.Fprintf(&body, "## %s\n\n%s\n\n", p.heading, p.comment())
		if p.heading == keyFiles {
			body.WriteString(f.changedList())
		}
	}
	if format != handoff.Memory && len(f.Changed) > 0 {
		body.WriteString("## " + changedFiles + "\n\n" + f.changedList())
	}
	return Compose(format, f, body.String())
}

func (f Facts) changedList() string {
	const most = 30
	why := "changed"
	if f.PreviousSHA != "" {
		why += " since " + ansi.Line(git.Short(f.PreviousSHA))
	}
	var list strings.Builder
	for _, path := range f.Changed[:min(len(f.Changed), most)] {
		fmt.Fprintf(&list, "- %s — %s\n", ansi.Line(path), why)
	}
	if len(f.Changed) > most {
		fmt.Fprintf(&list, "- and %d more\n", len(f.Changed)-most)
	}
	return list.String()
}

// key is a line of front matter. The writer's own value replaces it unless it is fixed.
type key struct {
	name, value string
	fixed       bool
}

// Compose puts the front matter of a format before a body, which may have some of its own. The writer's values win,
// except for those that place a memory record in its chain, and a hop lower than the known one.
func Compose(format handoff.Format, f Facts, body string) string {
	text := handoff.Decode([]byte(body))
	own, body := handoff.SplitFront(text)
	if format == handoff.Payload {
		return strings.TrimSpace(text) + "\n"
	}
	keys := f.keys(format, handoff.Parse("", []byte(text)))
	var extra strings.Builder
	for line := range strings.Lines(own) {
		name, value, _ := strings.Cut(line, ":")
		i := slices.IndexFunc(keys, func(k key) bool { return strings.EqualFold(k.name, strings.TrimSpace(name)) })
		value = strings.TrimSpace(value)
		if i < 0 {
			extra.WriteString(line)
		} else if !keys[i].fixed && value != "" {
			keys[i].value = value
		}
	}
	var front strings.Builder
	for _, k := range keys {
		fmt.Fprintf(&front, "%s: %s\n", k.name, cmp.Or(k.value, "null"))
	}
	return "---\n" + front.String() + extra.String() + "---\n\n" + strings.Trim(body, "\n") + "\n"
}

func (f Facts) keys(format handoff.Format, written handoff.Handoff) []key {
	now := f.Now.Format(time.RFC3339)
	keys := []key{
		{"sequence", strconv.Itoa(f.Sequence), true}, {"agent", f.Agent, true}, {"branch", f.Branch, false},
		{"sha", f.SHA, true}, {"previous_sha", f.PreviousSHA, true}, {"timestamp", now, true},
	}
	if format != handoff.Memory {
		undeclared := written.Field("next_action") == ""
		keys = []key{
			{"created_at", now, false}, {"project_id", f.Project, false}, {"mem_class", f.MemClass, false},
			{"active_branch", f.Branch, false}, {"plan_file", "", false},
			{"next_action", written.RelayAction(), undeclared},
		}
		// Declaring the main checkout would put the successor there, among people's own edits.
		if f.Root != f.Main && written.Worktree == "" {
			keys = append(keys, key{"worktree", f.Root, false})
		}
	}
	if f.Hop > 0 {
		keys = append(keys, key{"hop", strconv.Itoa(f.Hop), written.HopLine > 0 && written.Hop < f.Hop})
	}
	return keys
}

// withoutHints removes the hints that a writer left in a skeleton.
func withoutHints(format handoff.Format, text string) string {
	for _, p := range parts(format) {
		text = strings.Replace(text, p.comment()+"\n\n", "", 1)
		text = strings.Replace(text, p.comment()+"\n", "", 1)
	}
	return text
}

// withAllSections gives a memory record every section that its readers expect, and no empty one.
func withAllSections(f Facts, text string) string {
	for _, p := range parts(handoff.Memory) {
		filling := "None\n"
		if p.heading == keyFiles {
			filling = cmp.Or(f.changedList(), filling)
		}
		sections := handoff.Parse("", []byte(text)).Sections
		i := slices.IndexFunc(sections, func(s handoff.Section) bool { return strings.EqualFold(s.Title, p.heading) })
		if i < 0 {
			text = strings.TrimRight(text, "\n") + "\n\n## " + p.heading + "\n\n" + filling
		} else if strings.TrimSpace(sections[i].Body) == "" {
			lines := strings.SplitAfter(text, "\n")
			text = strings.Join(slices.Insert(lines, sections[i].Line, "\n"+filling), "")
		}
	}
	return text
}
