package forge

import (
	"context"
	"slices"
	"strings"
)

const rulesQuery = `query Rules($owner: String!, $name: String!, $base: String!) {
  repository(owner: $owner, name: $name) {
    id viewerPermission viewerDefaultMergeMethod squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
    ref(qualifiedName: $base) {
      refUpdateRule { viewerCanPush requiredApprovingReviewCount requiredStatusCheckContexts requiresLinearHistory }
      ` + rulesetFields + `
    }
  }
}`

const rulesetFields = `rules(first: 100) {
        nodes { type parameters { ... on PullRequestParameters { allowedMergeMethods } } }
      }`

type rulesData struct {
	Repository struct {
		ID, ViewerPermission, ViewerDefaultMergeMethod             string
		SquashMergeAllowed, MergeCommitAllowed, RebaseMergeAllowed bool
		Ref                                                        struct {
			RefUpdateRule *struct {
				ViewerCanPush, RequiresLinearHistory bool
				RequiredApprovingReviewCount         int
				RequiredStatusCheckContexts          []string
			}
			Rules page[struct {
				Type       string
				Parameters struct{ AllowedMergeMethods []string }
			}]
		}
	}
}

func (g *gitHub) Rules(ctx context.Context, base string) (Rules, error) {
	variables := map[string]string{"owner": g.owner, "name": g.name, "base": "refs/heads/" + base}
	r := request[map[string]string]{"Rules", rulesQuery, variables}
	answer, err := send[rulesData](ctx, g, r)
	if len(answer.Errors) > 0 && answer.pause == 0 { // an older Enterprise server knows less of rulesets
		r.Query = strings.Replace(rulesQuery, rulesetFields, "", 1)
		answer, err = send[rulesData](ctx, g, r)
	}
	return answer.Data.rules(), err
}

func (d rulesData) rules() Rules {
	repo := d.Repository
	rules := Rules{repositoryID: repo.ID, Protected: repo.ViewerPermission == "READ" || repo.ViewerPermission == "TRIAGE"}
	allowed := map[Method]bool{
		Squash:      repo.SquashMergeAllowed,
		MergeCommit: repo.MergeCommitAllowed,
		Rebase:      repo.RebaseMergeAllowed,
	}
	if rule := repo.Ref.RefUpdateRule; rule != nil {
		demands := rule.RequiredApprovingReviewCount > 0 || len(rule.RequiredStatusCheckContexts) > 0
		rules.Protected = rules.Protected || demands || !rule.ViewerCanPush
		allowed[MergeCommit] = allowed[MergeCommit] && !rule.RequiresLinearHistory
	}
	for _, rule := range repo.Ref.Rules.Nodes {
		switch rule.Type {
		case "PULL_REQUEST", "MERGE_QUEUE", "REQUIRED_STATUS_CHECKS", "UPDATE":
			rules.Protected = true
		case "REQUIRED_LINEAR_HISTORY":
			allowed[MergeCommit] = false
		}
		for method := range allowed {
			if only := rule.Parameters.AllowedMergeMethods; len(only) > 0 && !slices.Contains(only, method.word()) {
				allowed[method] = false
			}
		}
	}
	for _, method := range []Method{Method(strings.ToLower(repo.ViewerDefaultMergeMethod)), Squash, MergeCommit, Rebase} {
		if allowed[method] && !slices.Contains(rules.Methods, method) {
			rules.Methods = append(rules.Methods, method)
		}
	}
	return rules
}

// word is GitHub's name for the method.
func (m Method) word() string { return strings.ToUpper(string(m)) }

// mutation holds the variables of a request that changes something.
type mutation[T any] struct {
	Input T `json:"input"`
}

type openInput struct {
	Repository string `json:"repositoryId"`
	Base       string `json:"baseRefName"`
	Head       string `json:"headRefName"`
	Title      string `json:"title"`
	Body       string `json:"body"`
	Draft      bool   `json:"draft"`
}

func (g *gitHub) Open(ctx context.Context, rules Rules, p Proposal) (PullRequest, error) {
	const query = `mutation Open($input: CreatePullRequestInput!) {
  createPullRequest(input: $input) { pullRequest { ...pull } }
}` + pullFields
	input := openInput{
		Repository: rules.repositoryID,
		Base:       p.Base,
		Head:       p.Branch,
		Title:      p.Title,
		Body:       p.Body,
		Draft:      p.Draft,
	}
	if g.forkOwner != "" {
		input.Head = g.forkOwner + ":" + p.Branch
	}
	type data struct {
		CreatePullRequest struct{ PullRequest pullNode }
	}
	answer, err := send[data](ctx, g, request[mutation[openInput]]{"Open", query, mutation[openInput]{input}})
	return answer.Data.CreatePullRequest.PullRequest.pullRequest(), err
}

type mergeInput struct {
	ID     string `json:"pullRequestId"`
	Head   string `json:"expectedHeadOid"`
	Method string `json:"mergeMethod,omitempty"`
}

// Merge sends the mutation itself. `gh pr merge` exits with 0 also when it has only armed an automatic merge.
func (g *gitHub) Merge(ctx context.Context, p PullRequest, method Method) error {
	const (
		merge   = `mutation Merge($input: MergePullRequestInput!) { mergePullRequest(input: $input) { clientMutationId } }`
		enqueue = `mutation Enqueue($input: EnqueuePullRequestInput!) {
  enqueuePullRequest(input: $input) { clientMutationId }
}`
	)
	r := request[mutation[mergeInput]]{"Enqueue", enqueue, mutation[mergeInput]{mergeInput{ID: p.ID, Head: p.Head}}}
	if !p.HasQueue {
		r.Operation, r.Query = "Merge", merge
		r.Variables.Input.Method = method.word()
	}
	_, err := send[struct{}](ctx, g, r)
	return err
}
