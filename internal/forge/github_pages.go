package forge

import (
	"context"
	"errors"
)

// mostPages limits what is read of one list, at 100 entries a page.
const mostPages = 10

// pageFields are those of a page, beside its nodes.
const pageFields = "totalCount pageInfo { hasNextPage endCursor }"

// page is the start of a list, or all of it.
type page[T any] struct {
	TotalCount int
	PageInfo   struct {
		HasNextPage bool
		EndCursor   string
	}
	Nodes []T
}

func (p *page[T]) cut() bool { return p.TotalCount > len(p.Nodes) }

// readOn adds the later pages. After an error the list stays cut.
func (p *page[T]) readOn(next func(cursor string) (page[T], error)) error {
	for pages := 1; p.PageInfo.HasNextPage && pages < mostPages; pages++ {
		more, err := next(p.PageInfo.EndCursor)
		if err != nil {
			return err
		}
		p.Nodes = append(p.Nodes, more.Nodes...)
		p.PageInfo = more.PageInfo
	}
	return nil
}

// pullQuery asks for some fields of one pull request. They have to use the cursor $after.
type pullQuery struct{ operation, fields string }

func askPull[T any](ctx context.Context, g *gitHub, q pullQuery, number int, cursor string) (T, error) {
	type variables struct {
		Owner  string `json:"owner"`
		Name   string `json:"name"`
		Number int    `json:"number"`
		After  string `json:"after,omitempty"`
	}
	type data struct{ Repository struct{ PullRequest T } }
	query := "query " + q.operation + `($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { ` + q.fields + ` } }
}`
	answer, err := send[data](ctx, g, request[variables]{q.operation, query, variables{g.owner, g.name, number, cursor}})
	return answer.Data.Repository.PullRequest, err
}

var (
	moreChecks = pullQuery{
		"MoreChecks", "headRefOid statusCheckRollup { contexts(first: 100, after: $after) " + checkFields + " }",
	}
	moreThreads = pullQuery{"MoreThreads", "reviewThreads(first: 100, after: $after) " + threadFields}
)

// complete reads the checks and the threads of a pull request that has more than a page of them. It drops errors, since
// a list that is cut is never taken for the whole.
func (g *gitHub) complete(ctx context.Context, n *pullNode) {
	_ = n.StatusCheckRollup.Contexts.readOn(func(cursor string) (page[contextNode], error) {
		later, err := askPull[pullNode](ctx, g, moreChecks, n.Number, cursor)
		if err == nil && later.HeadRefOid != n.HeadRefOid {
			err = errors.New("its head has moved")
		}
		return later.StatusCheckRollup.Contexts, err
	})
	_ = n.ReviewThreads.readOn(func(cursor string) (page[threadState], error) {
		later, err := askPull[pullNode](ctx, g, moreThreads, n.Number, cursor)
		return later.ReviewThreads, err
	})
}
