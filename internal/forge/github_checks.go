package forge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// rollupNode is zero where no check has been reported.
type rollupNode struct {
	State    string
	Contexts page[contextNode]
}

// contextNode is either a check run or a commit status.
type contextNode struct {
	Name, Status, Conclusion, DetailsURL string
	DatabaseID                           int64
	CheckSuite                           struct {
		WorkflowRun struct {
			Event    string
			Workflow struct{ Name string }
		}
	}

	Context, State, TargetURL string
}

// checks gives the newest run of each check, and what they amount to.
func (r rollupNode) checks() ([]Check, Result) {
	nodes := slices.Clone(r.Contexts.Nodes)
	slices.SortStableFunc(nodes, func(a, b contextNode) int { return cmp.Compare(b.DatabaseID, a.DatabaseID) })
	type identity struct{ name, context, workflow, event string }
	seen := map[identity]bool{}
	var checks []Check
	for _, n := range nodes {
		run := n.CheckSuite.WorkflowRun
		if id := (identity{n.Name, n.Context, run.Workflow.Name, run.Event}); !seen[id] {
			seen[id] = true
			checks = append(checks, n.check())
		}
	}
	slices.SortStableFunc(checks, func(a, b Check) int {
		return cmp.Or(cmp.Compare(gravity(b.Result), gravity(a.Result)), cmp.Compare(a.Name, b.Name))
	})
	result := NoChecks
	if len(checks) > 0 {
		result = checks[0].Result
	}
	// The forge's own sum may count a run that has been repeated, so its failure is believed only for unread checks.
	sum := resultOf(r.State)
	believed := r.Contexts.cut() || (r.State != "" && sum == Pending)
	if believed && gravity(sum) > gravity(result) {
		result = sum
	}
	return checks, result
}

func gravity(r Result) int { return slices.Index([]Result{NoChecks, Passed, Pending, Failed}, r) }

func (n contextNode) check() Check {
	if n.Context != "" {
		return Check{Name: oneLine(n.Context), Result: resultOf(n.State), URL: link(n.TargetURL)}
	}
	c := Check{Name: oneLine(n.Name), Result: Pending, URL: link(n.DetailsURL)}
	if n.Status == "COMPLETED" {
		c.Result = resultOf(n.Conclusion)
	}
	// Only a job of Actions has a log that GitHub gives out.
	run, job, _ := strings.Cut(n.DetailsURL, "/job/")
	job, _, _ = strings.Cut(job, "?")
	if _, err := strconv.ParseUint(job, 10, 64); err == nil && strings.Contains(run, "/actions/runs/") {
		c.Job = job
	}
	return c
}

func resultOf(word string) Result {
	switch word {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return Passed
	case "PENDING", "EXPECTED", "":
		return Pending
	}
	return Failed
}
