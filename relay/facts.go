package relay

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
	"handoff-tui/relay/carry"
)

// Fact is one labelled line of a dry run.
type Fact struct {
	Label, Value string
	Editable     bool // a dialog shows it apart, as a choice
}

// Facts says what is launched, and where. A dry run leads with it.
func (l *Launch) Facts() []Fact {
	r := l.Record
	facts := []Fact{{Label: "task", Value: r.Handoff.Title}}
	if r.Handoff.Format != handoff.Typed {
		facts = []Fact{
			{Label: "handoff", Value: fmt.Sprintf("%s (%s)", r.Handoff.Path, r.Handoff.Format)},
			{Label: "next", Value: r.Handoff.NextAction},
		}
	}
	if r.Dir == "" {
		return shown(facts[:1])
	}
	return append(shown(facts), l.Place()...)
}

// Place says where the successor starts, and under which name.
func (l *Launch) Place() []Fact {
	r := l.Record
	return shown([]Fact{
		{Label: "name", Value: r.Name},
		{Label: "starts in", Value: r.Dir},
		{Label: "which is", Value: l.Where},
		{Label: "branch", Value: r.Branch},
		{Label: "replaces", Value: strings.Join(r.Supersedes, ", ")},
	})
}

// Details is the rest of a dry run, apart from the uncommitted files and the setup.
func (l *Launch) Details() []Fact {
	r := l.Record
	if r.Dir == "" {
		return nil
	}
	scope := "none declared"
	if r.Handoff.Scope.Checked() {
		scope = strings.Join(r.Handoff.Scope.Paths, ", ")
	} else if r.Handoff.Scope.Declared {
		scope = "unchecked: no path was found in it"
	}
	facts := []Fact{
		{Label: "agent", Value: l.agentShown, Editable: true},
		{Label: "model", Value: r.Model, Editable: true},
		{Label: "mode", Value: r.PermissionMode, Editable: true},
		{Label: "hop", Value: fmt.Sprint(r.Hop)},
		{Label: "scope", Value: scope},
	}
	pushed := r.Branch != "" && r.Branch != l.refs.Base && r.Member == nil && l.refs.PushRemote != ""
	if pushed && l.sandboxed {
		facts = append(facts, Fact{Label: "push", Value: "by handoff-tui, to " + l.refs.PushRemote + ", after each turn"})
	}
	if l.worktree != nil {
		facts = append(facts, Fact{Label: "copies", Value: text.Several(l.worktree.Extras)})
	}
	return shown(facts)
}

// shown makes each value one safe line, and drops the facts that have none.
func shown(facts []Fact) []Fact {
	for i := range facts {
		facts[i].Value = ansi.Line(facts[i].Value)
	}
	return slices.DeleteFunc(facts, func(f Fact) bool { return f.Value == "" })
}

// FileFacts lists what is carried and then what is left, with one line for each reason. Every carried file is named.
func (l *Launch) FileFacts() []Fact {
	var reasons []carry.Reason
	groups := map[carry.Reason]carry.Files{}
	for _, f := range l.Files {
		if groups[f.Reason] == nil {
			reasons = append(reasons, f.Reason)
		}
		groups[f.Reason] = append(groups[f.Reason], f)
	}
	var carried, left []Fact
	for _, reason := range reasons {
		why := " (" + reason.Of(len(groups[reason])) + ")"
		if paths := groups[reason].Carried(); len(paths) > 0 {
			carried = append(carried, Fact{Label: "carries", Value: ansi.Line(strings.Join(paths, ", ")) + why})
		} else {
			left = append(left, Fact{Label: "leaves", Value: text.Several(groups[reason].Left()) + why})
		}
	}
	return append(carried, left...)
}

// Command is the command that starts the successor, as one would type it, or "" if it did not come to that.
func (l *Launch) Command() string {
	if l.call.Dir == "" {
		return ""
	}
	var words []string
	for _, arg := range l.backend().Command(l.call) {
		words = append(words, text.Quote(secret.Mask(arg))) // an inherited flag may hold a token
	}
	return ansi.Sanitize("cd " + text.Quote(l.call.Dir) + " && " + strings.Join(words, " "))
}
