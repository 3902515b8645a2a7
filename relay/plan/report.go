package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/monitor"
	"handoff-tui/monitor/progress"
)

// Report is the account of a plan, finished or not.
func Report(row *monitor.Row) Lines {
	p := row.Plan
	var results, findings, verification, polish, risks, blockers []string
	for _, m := range p.Members {
		id, result := m.ID+": ", m.Result
		line := id + string(m.Phase)
		if m.Phase == progress.Joined {
			line = id + "completed"
		}
		if detail := ansi.Line(cmp.Or(m.Why, result.Summary)); m.Phase == progress.HeldBack || m.Phase == progress.Awaiting {
			line = id + detail
		} else if m.Research && m.Phase == progress.Joined {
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
		if m.Phase == progress.Blocked {
			repair := "end this run with `handoff-tui cleanup " + row.ID + "`"
			if m.Session != nil {
				repair = "reply to it, or `handoff-tui relaunch " + m.Session.ID + "`; then run the plan again"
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
	var report Lines
	report.add(Body, 0, ansi.Line(fmt.Sprintf("%s (%s) is %s, on %s", row.Name, row.ID, p.Stage, row.Record.Branch)))
	report.addSection("Agents", results, "")
	report.addSection("Findings", findings, "")
	report.addSection("Changed files", tree(changedFiles(p), ""), "none")
	report.addSection("Verification", verification, "none reported")
	report.addSection("Polish", polish, "not required")
	report.addSection("Risks", risks, "none reported")
	report.addSection("Blockers", blockers, "none")
	return report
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
