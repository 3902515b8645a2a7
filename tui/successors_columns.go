package tui

import (
	"cmp"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// The columns of the table of sessions.
const (
	verdictColumn = iota
	marksColumn
	nameColumn
	agentColumn
	repoColumn
	branchColumn
	changesColumn
	contextColumn
	quietColumn
	nowColumn
)

// nowWidth is the least that NOW gets of a table. From a window of 100 columns up, that is 45% of the window.
func nowWidth(table int) int {
	const narrowest, roomyWindow, percent = 30, 100, 45
	window := table + 2*margin
	if window < roomyWindow {
		return narrowest
	}
	return (window*percent + 99) / 100
}

// sizes are the widths that the columns would like. They only grow, so that the columns stand still while the rows
// change. A column of width 0 has had nothing to say.
type sizes struct {
	name, repo, branch, context int
	changes, counts             int // with the lines added and removed, and without

	severalAgents bool
	severalRepos  bool
	ownBranch     bool // some branch is more than its row's name
	namesakes     bool // only the branch tells some rows apart
	repoNamesakes bool // only the repository does
	measured      map[string]*monitor.Row
}

func (z *sizes) measure(rows []*monitor.Row) {
	const widestName, widestRepo, widestBranch = 28, 14, 32
	if z.measured == nil || len(z.measured) > 2*len(rows) {
		z.measured = map[string]*monitor.Row{}
	}
	changed := false
	for _, r := range rows {
		if z.measured[r.ID] == r {
			continue
		}
		z.measured[r.ID], changed = r, true
		z.name = min(max(z.name, nameCell(r, unlimited).width()), widestName)
		z.repo = min(max(z.repo, cells(r.Workspace.Repo())), widestRepo)
		z.branch = min(max(z.branch, cells(r.BranchName())), widestBranch)
		z.changes = max(z.changes, changesCell(r, unlimited).width())
		z.counts = max(z.counts, changesCell(r, 0).width())
		z.context = max(z.context, cells(contextPercent(r)))
		z.ownBranch = z.ownBranch || !repeatsName(r)
	}
	if changed {
		z.compare(rows)
	}
}

// compare finds what it takes to tell the rows apart.
func (z *sizes) compare(rows []*monitor.Row) {
	type key struct{ name, repo string }
	branches := make(map[key]string, len(rows))
	repos := make(map[string]string, len(rows))
	z.namesakes, z.repoNamesakes = false, false
	agentName := ""
	for _, r := range rows {
		if r.Session != nil {
			agentName = cmp.Or(agentName, r.Agent())
			z.severalAgents = z.severalAgents || r.Agent() != agentName
		}
		z.severalRepos = z.severalRepos || r.Workspace.Checkout.Common != rows[0].Workspace.Checkout.Common
		if r.BranchName() == "" || r.PlanID != "" {
			continue
		}
		k := key{r.Name, r.Workspace.Checkout.Common}
		other, seen := branches[k]
		z.namesakes = z.namesakes || (seen && other != r.BranchName())
		branches[k] = r.BranchName()
		repo, seen := repos[r.Name]
		z.repoNamesakes = z.repoNamesakes || (seen && repo != k.repo)
		repos[r.Name] = k.repo
	}
}

func repeatsName(r *monitor.Row) bool {
	return r.BranchName() == "" || strings.HasSuffix(strings.TrimSuffix(r.BranchName(), agent.OwnBranch), r.Name)
}

// columns chooses what a table of this width shows. The branch, and then the counts of lines, need room to spare.
func (z *sizes) columns(width int) []column {
	columns := []column{
		verdictColumn: {title: "VERDICT", width: 11},
		marksColumn:   {title: "DRLB", rank: 3},
		nameColumn:    {title: "NAME", width: z.name, snug: 16, slim: 14},
		agentColumn:   {title: "AGENT", width: 6, rank: 4, absent: !z.severalAgents},
		repoColumn:    {title: "REPO", width: z.repo, snug: 10, rank: 2, absent: !z.severalRepos},
		branchColumn:  {title: "BRANCH", width: z.branch, snug: 18, slim: 12, absent: !z.ownBranch && !z.namesakes},
		changesColumn: {title: "CHANGES", width: z.changes, rank: 5, absent: z.changes == 0},
		contextColumn: {title: "CTX", width: z.context, rank: 4, right: true, absent: z.context == 0},
		quietColumn:   {title: "QUIET", rank: 1, right: true},
		nowColumn:     {title: "NOW"},
	}
	if z.repoNamesakes {
		columns[repoColumn].rank = columns[changesColumn].rank + 1
	}
	fits := func() bool { return wantedWidth(columns)+nowWidth(width) <= width-tableMargin }
	if !fits() && !z.namesakes {
		columns[branchColumn].absent = true
	}
	if !fits() {
		columns[changesColumn].width = z.counts
	}
	return columns
}
