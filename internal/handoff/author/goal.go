package author

import (
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	taskHeading         = "The task of this chain"
	instructionsHeading = "Later instructions from the user"
	// amendmentHeading is that of the last section of assets/prompts/amendment.md.
	amendmentHeading = "What to do differently"

	// maxGoal is the most bytes that are kept of the task, and again of all the instructions.
	maxGoal = 200 << 10
)

// Goal is what a chain works towards, in the user's words. Each hop's handoff holds it unchanged.
type Goal struct {
	Task         string
	Instructions []string // oldest first
}

// GoalOf reads the goal back from a hop's handoff, with the amendments of any relaunch. It reports whether there is
// one.
func GoalOf(h handoff.Handoff) (g Goal, found bool) {
	for _, s := range h.Sections {
		switch s.Title {
		case taskHeading:
			if quoted := unquote(s.Body); len(quoted) == 1 {
				g, found = Goal{Task: quoted[0]}, true
			}
		case instructionsHeading:
			g.Instructions = unquote(s.Body)
		case amendmentHeading:
			g.Add(s.Body)
		}
	}
	return g, found
}

// Add takes a message of the user's. The first is the task. One that repeats an instruction takes its place in the
// order, and the oldest give way when there are too many.
func (g *Goal) Add(message string) {
	message = strings.TrimSpace(text.Clip(secret.Mask(ansi.Sanitize(message)), maxGoal-len("…")))
	switch {
	case message == "":
		return
	case g.Task == "":
		g.Task = message
		return
	}
	g.Instructions = append(slices.DeleteFunc(g.Instructions, func(had string) bool { return had == message }), message)
	size := 0
	for i, instruction := range slices.Backward(g.Instructions) {
		size += len(quote(instruction))
		if size > maxGoal && i+1 < len(g.Instructions) {
			g.Instructions = g.Instructions[i+1:]
			return
		}
	}
}

func (g Goal) sections() string {
	if g.Task == "" {
		return ""
	}
	sections := section(taskHeading,
		"The first session was given this. It sets the goal, and parts of it may be done.\n\n"+quote(g.Task))
	if len(g.Instructions) > 0 {
		sections += section(instructionsHeading,
			"These came afterwards, oldest first. A later one overrides an earlier one.\n\n"+quote(g.Instructions...))
	}
	return sections
}

const fenceInfo = "text"

// quote puts each text in a fence that nothing in it can close. Inside a fence, a handoff declares nothing.
func quote(texts ...string) string {
	var quoted strings.Builder
	for _, t := range texts {
		if t = strings.TrimSpace(t); t == "" {
			continue
		}
		longest, run := 2, 0
		for _, r := range t {
			run++
			if r != '`' {
				run = 0
			}
			longest = max(longest, run)
		}
		fence := strings.Repeat("`", longest+1)
		quoted.WriteString(fence + fenceInfo + "\n" + t + "\n" + fence + "\n\n")
	}
	return quoted.String()
}

// unquote gives back the texts that quote was given.
func unquote(body string) []string {
	var texts, lines []string
	fence := ""
	for line := range strings.SplitSeq(body, "\n") {
		switch {
		case fence == "" && strings.HasPrefix(line, "```") && strings.HasSuffix(line, fenceInfo):
			fence, lines = strings.TrimSuffix(line, fenceInfo), nil
		case fence != "" && line == fence:
			texts, fence = append(texts, strings.Join(lines, "\n")), ""
		default:
			lines = append(lines, line)
		}
	}
	return texts
}
