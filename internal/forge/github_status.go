package forge

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	pullFields = `
fragment pull on PullRequest {
  id number url state isDraft baseRefName headRefName headRefOid
  isCrossRepository headRepositoryOwner { login }
  mergeable mergeStateStatus reviewDecision mergeCommit { oid }
  isMergeQueueEnabled isInMergeQueue
  comments { totalCount } reviews(states: [COMMENTED, APPROVED]) { totalCount }
  reviewThreads(first: 100) ` + threadFields + `
  statusCheckRollup { state contexts(first: 100) ` + checkFields + ` }
}`
	threadFields = "{ " + pageFields + " nodes { isResolved } }"
	checkFields  = "{ " + pageFields + ` nodes {
    ... on CheckRun {
      name status conclusion databaseId detailsUrl
      checkSuite { workflowRun { event workflow { name } } }
    }
    ... on StatusContext { context state targetUrl }
  } }`
)

type threadState struct{ IsResolved bool }

// pullNode is the answer to pullFields.
type pullNode struct {
	ID, URL, State                       string
	Number                               int
	BaseRefName, HeadRefName, HeadRefOid string
	IsDraft, IsCrossRepository           bool
	HeadRepositoryOwner                  struct{ Login string }
	Mergeable, MergeStateStatus          string
	ReviewDecision                       string
	MergeCommit                          struct{ Oid string }
	IsMergeQueueEnabled, IsInMergeQueue  bool
	Comments, Reviews                    struct{ TotalCount int }
	ReviewThreads                        page[threadState]
	StatusCheckRollup                    rollupNode
}

// statusData has under each alias either a list or one pull request.
type statusData struct {
	RateLimit  *rateLimit
	Repository map[string]*struct {
		pullNode
		Nodes []pullNode
	}
}

// statusRequest asks for a known pull request by its number too, since those of strangers' forks share its branch's
// name and can push it off the list.
func (g *gitHub) statusRequest(branches []Branch) request[map[string]string] {
	variables := map[string]string{"owner": g.owner, "name": g.name}
	var declared, fields strings.Builder
	for i, b := range branches {
		variables[fmt.Sprint("b", i)] = b.Name
		fmt.Fprintf(&declared, ", $b%d: String!", i)
		fmt.Fprintf(&fields, "    b%d: pullRequests(headRefName: $b%[1]d, first: 5, "+
			"orderBy: {field: CREATED_AT, direction: DESC}) { nodes { ...pull } }\n", i)
		if b.Number > 0 {
			fmt.Fprintf(&fields, "    n%d: pullRequest(number: %d) { ...pull }\n", i, b.Number)
		}
	}
	const query = `query Status($owner: String!, $name: String!%s) {
  rateLimit { cost remaining resetAt }
  repository(owner: $owner, name: $name) {
%s  }
}`
	return request[map[string]string]{"Status", fmt.Sprintf(query, &declared, &fields) + pullFields, variables}
}

func (g *gitHub) Status(ctx context.Context, branches []Branch) (Status, error) {
	answer, err := send[statusData](ctx, g, g.statusRequest(branches))
	status := Status{Pulls: map[string][]PullRequest{}, Pause: max(answer.pause, answer.Data.RateLimit.pause())}
	for i, b := range branches {
		byName, byNumber := fmt.Sprint("b", i), fmt.Sprint("n", i)
		list, known := answer.Data.Repository[byName], answer.Data.Repository[byNumber]
		if list == nil || answer.hasGapIn(byName) || (known != nil && answer.hasGapIn(byNumber)) {
			continue
		}
		nodes := list.Nodes
		if known != nil && !slices.ContainsFunc(nodes, func(n pullNode) bool { return n.Number == known.Number }) {
			nodes = append(nodes, known.pullNode)
		}
		status.Pulls[b.Name] = nil
		for _, node := range nodes {
			if node.HeadRefName != b.Name || !g.pushesTo(node) {
				continue
			}
			if node.State == "OPEN" {
				g.complete(ctx, &node)
			}
			status.Pulls[b.Name] = append(status.Pulls[b.Name], node.pullRequest())
		}
	}
	unanswered := func(b Branch) bool {
		_, answered := status.Pulls[b.Name]
		return !answered
	}
	if !slices.ContainsFunc(branches, unanswered) { // what else has failed is a number that no longer exists
		return status, nil
	}
	return status, cmp.Or(err, error(g.refused("nothing of this repository")))
}

// pushesTo reports whether a pull request comes from the repository that has our branches.
func (g *gitHub) pushesTo(n pullNode) bool {
	if g.forkOwner == "" {
		return !n.IsCrossRepository
	}
	return strings.EqualFold(n.HeadRepositoryOwner.Login, g.forkOwner)
}

// rateLimit is null on a host that has none.
type rateLimit struct {
	Cost, Remaining int
	ResetAt         time.Time
}

// pause spreads a tenth of what is left over the time until the reset, once that is little. The user's other tools and
// agents need the rest.
func (l *rateLimit) pause() time.Duration {
	const little, share = 500, 10
	if l == nil || l.Remaining >= little {
		return 0
	}
	questions := l.Remaining / share / max(l.Cost, 1)
	return min(max(time.Until(l.ResetAt), 0), time.Hour) / time.Duration(max(questions, 1))
}

func (n pullNode) pullRequest() PullRequest {
	p := PullRequest{
		ID:           n.ID,
		Number:       n.Number,
		URL:          link(n.URL),
		State:        State(strings.ToLower(oneLine(n.State))),
		Draft:        n.IsDraft,
		Base:         oneLine(n.BaseRefName),
		Head:         commitID(n.HeadRefOid),
		Review:       n.review(),
		Uncounted:    n.ReviewThreads.cut(),
		Remarks:      n.Comments.TotalCount + n.Reviews.TotalCount,
		Mergeability: n.mergeability(),
		HasQueue:     n.IsMergeQueueEnabled,
		Queued:       n.IsInMergeQueue,
		MergeCommit:  commitID(n.MergeCommit.Oid),
	}
	p.Checks, p.Result = n.StatusCheckRollup.checks()
	if p.Result == NoChecks && n.MergeStateStatus == "UNSTABLE" { // such as a workflow that waits for approval
		p.Result = Pending
	}
	for _, thread := range n.ReviewThreads.Nodes {
		if !thread.IsResolved {
			p.Unresolved++
		}
	}
	return p
}

func (n pullNode) review() Review {
	switch n.ReviewDecision {
	case "":
		return NoReview
	case "APPROVED":
		return Approved
	case "CHANGES_REQUESTED":
		return ChangesRequested
	}
	return ReviewRequired
}

// mergeability comes from mergeStateStatus, since a required check that has never run is in no list.
func (n pullNode) mergeability() Mergeability {
	switch status := n.MergeStateStatus; {
	case n.Mergeable == "CONFLICTING", status == "DIRTY":
		return Conflicting
	case n.Mergeable == "UNKNOWN", status == "UNKNOWN":
		return Undecided
	case status == "CLEAN", status == "HAS_HOOKS", status == "UNSTABLE":
		return Mergeable
	case status == "BEHIND":
		return Behind
	}
	return Forbidden
}

// link is a web address as it may be shown and opened, or "".
func link(address string) string {
	if strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") {
		return oneLine(address)
	}
	return ""
}

// commitID is "" for a text that git could take for anything else.
func commitID(id string) string {
	if strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	return id
}
