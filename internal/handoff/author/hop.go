package author

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// The headings that the format requires, and those of the sections that only we write.
const (
	stoppedHeading = "Where the work stopped"
	nextHeading    = "Next actions"
	scopeHeading   = "Authorization scope"
	skillsHeading  = "Suggested skills"

	answersHeading     = "Last answers of the session"
	tasksHeading       = "Task list of the session"
	commitsHeading     = "Commits so far"
	uncommittedHeading = "Uncommitted files"
)

// MaxAnswer is the most bytes that are kept of a model's answer.
const MaxAnswer = 200 << 10

// Hop is what the handoff of a session is made of. All of it is foreign text.
type Hop struct {
	Session string
	Answer  string // to the request for a handoff; "" if no model gave one
	Goal    Goal
	Scope   handoff.Scope

	LastAnswers, Tasks, Commits, Uncommitted []string
}

// IsHandoff reports whether an answer has the heading that the request for a handoff asks for.
func IsHandoff(answer string) bool { return parse(bodyOf(answer)).Has(nextHeading) }

// NamesWork reports whether an answer, in whatever form, says what is to be done next.
func NamesWork(answer string) bool { return parse(bodyOf(answer)).NextAction != "" }

func parse(document string) handoff.Handoff { return handoff.Parse("", []byte(document)) }

// Compose makes a relay handoff that passes its checks, and has its tokens masked. An answer that would fail them, or
// would declare anything, is quoted instead of being the document's own text.
func (h Hop) Compose(f Facts) string {
	body := withoutSections(bodyOf(h.Answer), scopeHeading, taskHeading, instructionsHeading,
		answersHeading, tasksHeading, commitsHeading, uncommittedHeading)
	quoted := quote(body)
	safe := h.complete(f, quoted)
	want := parse(safe)
	candidates := []string{body, withoutSections(body, skillsHeading)}
	if next := parse(body).RelayAction(); next != "" {
		candidates = append(candidates, quoted+section(nextHeading, "1. "+next))
	}
	for _, candidate := range candidates {
		if document := h.complete(f, candidate); declaresAlike(parse(document), want) {
			return document
		}
	}
	return safe
}

func declaresAlike(got, want handoff.Handoff) bool {
	gotGoal, _ := GoalOf(got)
	wantGoal, _ := GoalOf(want)
	sameGoal := gotGoal.Task == wantGoal.Task && slices.Equal(gotGoal.Instructions, wantGoal.Instructions)
	sameScope := got.Scope.Declared == want.Scope.Declared && slices.Equal(got.Scope.Paths, want.Scope.Paths)
	return len(got.Refusals) == 0 && got.Format == handoff.Relay && got.Worktree == want.Worktree && sameScope && sameGoal
}

// complete adds the front matter, the sections that a body lacks, and what we know.
func (h Hop) complete(f Facts, body string) string {
	written := parse(body)
	document := "Session " + h.Session + " has handed its work on.\n\n"
	if !written.Has(stoppedHeading) {
		document += "## " + stoppedHeading + "\n\n"
	}
	document += cmp.Or(strings.TrimSpace(body),
		"No model could write this handoff, so it was put together from the session's log and from git.") + "\n\n"
	if !written.Has(nextHeading) {
		document += section(nextHeading, "1. Check what is done already, and go on with the task of this chain.")
	}
	if h.Scope.Checked() {
		document += section(scopeHeading, "edit only: `"+strings.Join(h.Scope.Paths, "`, `")+"`")
	}
	if !written.Has(skillsHeading) {
		document += section(skillsHeading, "`handoff`, when your own context is nearly full")
	}
	if !IsHandoff(h.Answer) {
		document += section(answersHeading, quote(h.LastAnswers...))
	}
	document += section(tasksHeading, list(h.Tasks)) + section(commitsHeading, list(h.Commits)) +
		section(uncommittedHeading, list(h.Uncommitted)) + h.Goal.sections()
	return Compose(handoff.Relay, f, secret.Mask(document))
}

// bodyOf takes a handoff out of the fence that a model may have put round it, and drops its front matter.
func bodyOf(answer string) string {
	answer = strings.TrimSpace(ansi.Sanitize(text.Clip(handoff.Decode([]byte(answer)), MaxAnswer)))
	lines := strings.Split(answer, "\n")
	isFence := func(line string) bool { return strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") }
	opening, closing := slices.IndexFunc(lines, isFence), len(lines)-1
	for closing > 0 && !isFence(lines[closing]) {
		closing--
	}
	firstHeading := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "#") })
	if opening >= 0 && opening < firstHeading && firstHeading < closing {
		if closed := slices.ContainsFunc(lines[opening+1:firstHeading], isFence); !closed {
			answer = strings.Join(lines[opening+1:closing], "\n")
		}
	}
	_, body := handoff.SplitFront(answer)
	return strings.TrimSpace(body)
}

// withoutSections removes the sections with these headings, with all that lies under them.
func withoutSections(body string, headings ...string) string {
	lines := strings.Split(body, "\n")
	dropped := make([]bool, len(lines))
	sections := parse(body).Sections
	for i, s := range sections {
		if !slices.ContainsFunc(headings, func(h string) bool { return markdown.Words(h) == markdown.Words(s.Title) }) {
			continue
		}
		end := len(lines)
		if next := slices.IndexFunc(sections[i+1:], func(o handoff.Section) bool { return o.Level <= s.Level }); next >= 0 {
			end = sections[i+1+next].Line - 1
		}
		for n := s.Line - 1; n < end; n++ {
			dropped[n] = true
		}
	}
	var kept []string
	for n, line := range lines {
		if !dropped[n] {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
}

// section is "" without a body.
func section(heading, body string) string {
	if body == "" {
		return ""
	}
	return "## " + heading + "\n\n" + strings.TrimRight(body, "\n") + "\n\n"
}

func list(items []string) string {
	const most = 100
	var lines []string
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, text.Summary(item))
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(items)-most))
	}
	return quote(strings.Join(lines, "\n"))
}

// HopPath is where a hop's handoff belongs. It depends on nothing but the time and the key, so that a second try
// writes the same file.
func HopPath(f Facts, key string) string {
	return filepath.Join(f.Root, handoff.RelayDir, f.Now.Format(stampLayout)+"-"+key+".md")
}

// SaveHop stores what Hop.Compose has made, at its HopPath.
func SaveHop(f Facts, key, document string) error {
	private, err := PrivateFolder(f.Root)
	if err != nil {
		return err
	}
	path := HopPath(f, key)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(document), 0o600, renameio.WithTempDir(private))
}
