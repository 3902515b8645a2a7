package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	repositoryID = "R_shop"
	// jobsOfPull is the most checks that one pull request can have. The id of a job tells its pull request.
	jobsOfPull = 1000
)

// object is one of JSON.
type object = map[string]any

// input is that of any mutation.
type input struct {
	RepositoryID, BaseRefName, HeadRefName, Title, Body string
	Draft                                               bool
	PullRequestID, ExpectedHeadOid, MergeMethod         string
}

// Answer is the body that GitHub would send for that of a GraphQL request, with the message of its error or "".
func (s *State) Answer(ctx context.Context, request []byte) (body []byte, failure string) {
	data, err := s.execute(ctx, request)
	answer := object{"data": data}
	if err != nil {
		failure = err.Error()
		answer["errors"] = []object{{"message": failure}}
	}
	body, _ = json.Marshal(answer) // it holds only what JSON can
	return body, failure
}

func (s *State) execute(ctx context.Context, request []byte) (object, error) {
	var r struct {
		OperationName, Query string
		Variables            struct {
			Owner, Name, After string
			Number             int
			Input              input
		}
	}
	if err := json.Unmarshal(request, &r); err != nil {
		return nil, err
	}
	s.Requests = append(s.Requests, r.OperationName)
	v := r.Variables
	switch {
	case s.Fault == RateLimited:
		return nil, errors.New("API rate limit exceeded")
	case v.Name != "" && v.Owner+"/"+v.Name != Owner+"/"+Repo:
		return object{"repository": nil}, errors.New("there is no repository " + v.Owner + "/" + v.Name)
	}
	switch r.OperationName {
	case "Status":
		return s.status(ctx, request)
	case "Rules":
		return object{"repository": s.rules()}, nil
	case "Discussion", "MoreChecks", "MoreThreads":
		from, _ := strconv.Atoi(v.After)
		return object{"repository": object{"pullRequest": s.viewFrom(ctx, s.Pulls[v.Number-1], from)}}, nil
	case "Open":
		p, err := s.openAsked(ctx, v.Input)
		if err != nil {
			return nil, err
		}
		return object{"createPullRequest": object{"pullRequest": s.view(ctx, p)}}, nil
	case "Merge", "Enqueue":
		return nil, s.mergeAsked(ctx, v.Input, r.OperationName == "Enqueue")
	}
	return nil, errors.New("this stand-in does not know the operation " + r.OperationName)
}

func (s *State) status(ctx context.Context, request []byte) (object, error) {
	const listed = 5
	var r struct {
		Query     string
		Variables map[string]string
	}
	err := json.Unmarshal(request, &r)
	repository := object{}
	for alias, branch := range r.Variables {
		if !strings.HasPrefix(alias, "b") {
			continue
		}
		var nodes []object
		for _, p := range slices.Backward(s.Pulls) {
			if p.Branch == branch && p.Head != "" && len(nodes) < listed {
				nodes = append(nodes, s.view(ctx, p))
			}
		}
		repository[alias] = page(nodes)
	}
	for _, match := range regexp.MustCompile(`(\w+): pullRequest\(number: (\d+)\)`).FindAllStringSubmatch(r.Query, -1) {
		if number, _ := strconv.Atoi(match[2]); number <= len(s.Pulls) {
			repository[match[1]] = s.view(ctx, s.Pulls[number-1])
		} else {
			err = errors.New("there is no pull request " + match[2])
		}
	}
	limit := object{"cost": 1, "remaining": cmp.Or(s.Remaining, 5000), "resetAt": time.Now().Add(time.Hour)}
	return object{"rateLimit": limit, "repository": repository}, err
}

func (s *State) rules() object {
	var rules []object
	for _, kind := range s.Rules {
		rules = append(rules, object{"type": kind})
	}
	return object{
		"id":                       repositoryID,
		"viewerPermission":         "WRITE",
		"viewerDefaultMergeMethod": s.Methods[0],
		"squashMergeAllowed":       slices.Contains(s.Methods, "SQUASH"),
		"mergeCommitAllowed":       slices.Contains(s.Methods, "MERGE"),
		"rebaseMergeAllowed":       slices.Contains(s.Methods, "REBASE"),
		"ref":                      object{"rules": page(rules)},
	}
}

func page(nodes []object) object { return pageFrom(nodes, 0) }

// pageFrom gives up to 100 nodes. Its cursor is the index of the next one.
func pageFrom(nodes []object, from int) object {
	end := min(from+100, len(nodes))
	info := object{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)}
	return object{"totalCount": len(nodes), "pageInfo": info, "nodes": nodes[min(from, end):end]}
}

func (p *Pull) id() string { return fmt.Sprint("PR_", p.Number) }

// view has every field of a pull request that we ask for anywhere.
func (s *State) view(ctx context.Context, p *Pull) object { return s.viewFrom(ctx, p, 0) }

// viewFrom starts the checks and the threads at an index.
func (s *State) viewFrom(ctx context.Context, p *Pull, from int) object {
	state := s.mergeState(ctx, p)
	reviewer := object{"login": "reviewer"}
	var threads []object
	for _, t := range p.Threads {
		comments := page([]object{{"body": t.Text, "author": reviewer}})
		threads = append(threads, object{"isResolved": t.Resolved, "path": t.Path, "line": t.Line, "comments": comments})
	}
	var comments, reviews []object
	for _, c := range p.Comments {
		comments = append(comments, object{"body": c.Text, "author": reviewer, "createdAt": c.At, "isMinimized": c.Hidden})
	}
	if p.Review == "APPROVED" {
		reviews = []object{{"body": p.Summary, "author": reviewer, "createdAt": time.Now()}}
	}
	v := object{
		"id":                  p.id(),
		"number":              p.Number,
		"url":                 fmt.Sprint(Address, "/pull/", p.Number),
		"state":               p.State,
		"isDraft":             p.Draft,
		"baseRefName":         p.Base,
		"headRefName":         p.Branch,
		"headRefOid":          p.Head,
		"isCrossRepository":   p.From != "",
		"headRepositoryOwner": object{"login": cmp.Or(p.From, Owner)},
		"mergeable": cmp.Or(
			map[string]string{"DIRTY": "CONFLICTING", "UNKNOWN": "UNKNOWN"}[state],
			"MERGEABLE",
		),
		"mergeStateStatus":         state,
		"mergeCommit":              object{"oid": p.MergeCommit},
		"isMergeQueueEnabled":      s.Queue,
		"isInMergeQueue":           p.Queued,
		"comments":                 page(comments),
		"reviews":                  page(reviews),
		"reviewThreads":            pageFrom(threads, from),
		"latestOpinionatedReviews": page([]object{{"state": p.Review, "body": p.Summary, "author": reviewer}}),
	}
	if p.Review != "" || s.NeedsReview {
		v["reviewDecision"] = cmp.Or(p.Review, "REVIEW_REQUIRED")
	}
	if len(p.Checks) > 0 {
		v["statusCheckRollup"] = object{"state": p.rollup(), "contexts": pageFrom(p.contexts(), from)}
	}
	return v
}

func (p *Pull) contexts() []object {
	var contexts []object
	for i, c := range p.Checks {
		job, status := p.Number*jobsOfPull+i, "COMPLETED"
		if c.Conclusion == "" {
			status = "IN_PROGRESS"
		}
		contexts = append(contexts, object{
			"name": c.Name, "status": status, "conclusion": c.Conclusion, "databaseId": job,
			"detailsUrl": fmt.Sprint(Address, "/actions/runs/", p.Number, "/job/", job),
		})
	}
	return contexts
}

// Log answers for the path of a job's log, in the form of Actions.
func (s *State) Log(path string) (log string, found bool) {
	s.Requests = append(s.Requests, "Log")
	var job int
	_, rest, _ := strings.Cut(path, "repos/"+Owner+"/"+Repo+"/actions/jobs/")
	_, _ = fmt.Sscanf(rest, "%d/logs", &job)
	number, index := job/jobsOfPull, job%jobsOfPull
	if number < 1 || number > len(s.Pulls) || index >= len(s.Pulls[number-1].Checks) {
		return "", false
	}
	steps := "##[group]Run actions/checkout\n##[endgroup]\nFetching the repository\n" +
		"##[group]Run make test\n\x1b[36;1mmake test\x1b[0m\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n" +
		strings.TrimSuffix(s.Pulls[number-1].Checks[index].Log, "\n") +
		"\n##[error]Process completed with exit code 1.\nPost job cleanup.\nCleaning up orphan processes\n"
	var stamped strings.Builder
	for line := range strings.Lines(steps) {
		stamped.WriteString("2027-01-01T09:00:00.1234567Z " + line)
	}
	return stamped.String(), true
}
