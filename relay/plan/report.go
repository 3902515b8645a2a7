package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/monitor"
)

// Report is the account of a plan, finished or not, as safe text.
func Report(row *monitor.Row) string {
	p := row.Plan
	var results, findings, verification, polish, risks, blockers []string
	for _, m := range p.Members {
		id, result := m.ID+": ", m.Result
		line := id + string(m.Phase)
		if m.Phase == monitor.Joined {
			line = id + "completed"
		}
		if detail := ansi.Line(cmp.Or(m.Why, result.Summary)); m.Phase == monitor.HeldBack || m.Phase == monitor.Awaiting {
			line = id + detail
		} else if m.Research && m.Phase == monitor.Joined {
			findings = append(findings, id+result.Summary)
		} else if detail != "" {
			line += " · " + detail
		}
		if m.Polish {
			polish = append(polish, line)
		} else {
			results = append(results, line)
		}
		if result.Verification != "" {
			verification = append(verification, id+result.Verification)
		}
		if result.Risks != "" {
			risks = append(risks, id+result.Risks)
		}
		if m.Phase == monitor.Blocked {
			repair := "end this run with `handoff-tui cleanup " + row.ID + "`"
			if m.Row != nil {
				repair = "reply to it, or `handoff-tui relaunch " + m.Row.ID + "`; then run the plan again"
			}
			blockers = append(blockers, id+m.Why+"\n"+repair)
		}
	}
	if c := row.Record.Plan.Check; c != nil && c.Passed {
		verification = append(verification, "whole project: "+c.Command+" passed")
	} else if c != nil {
		verification = append(verification, "whole project: "+c.Command+" failed")
		blockers = append(
			blockers,
			"the whole-project check failed; add a follow-on agent to the table, and run the plan again\n"+c.Output,
		)
	}
	var report strings.Builder
	section := func(title string, items []string, none string) {
		if len(items) == 0 && none == "" {
			return
		} else if len(items) == 0 {
			items = []string{none}
		}
		report.WriteString("\n" + title + "\n")
		for _, item := range items {
			report.WriteString("  " + strings.ReplaceAll(strings.TrimRight(item, "\n"), "\n", "\n    ") + "\n")
		}
	}
	fmt.Fprintf(&report, "%s (%s) is %s, on %s\n", row.Name, row.ID, p.Stage, row.Record.Branch)
	section("Agents", results, "")
	section("Findings", findings, "")
	section("Changed files", tree(changedFiles(p), ""), "none")
	section("Verification", verification, "none reported")
	section("Polish", polish, "not required")
	section("Risks", risks, "none reported")
	section("Blockers", blockers, "none")
	return ansi.Sanitize(report.String())
}

// tree draws sorted paths.
func tree(paths []string, indent string) []string {
	var lines []string
	for len(paths) > 0 {
		name, _, isDir := strings.Cut(paths[0], "/")
		var inside []string
		for isDir && len(paths) > len(inside) && strings.HasPrefix(paths[len(inside)], name+"/") {
			inside = append(inside, paths[len(inside)][len(name)+1:])
		}
		paths = paths[max(len(inside), 1):]
		twig, stem := "├─ ", "│  "
		if len(paths) == 0 {
			twig, stem = "└─ ", "   "
		}
		if isDir {
			name += "/"
		}
		lines = slices.Concat(lines, []string{indent + twig + ansi.Line(name)}, tree(inside, indent+stem))
	}
	return lines
}
