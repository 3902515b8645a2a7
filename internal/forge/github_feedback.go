package forge

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	longestComment = 2000      // bytes
	longestLog     = 256 << 10 // bytes of its end that are kept
	mostFailures   = 20        // lines that are kept from before that

	stepFailed = "##[error]Process completed with exit code"
)

var discussionQuery = pullQuery{"Discussion", `
    latestOpinionatedReviews(first: 100) { nodes { state body author { login } } }
    comments(last: 30) { nodes { body author { login } createdAt isMinimized } }
    reviews(last: 100, states: [COMMENTED, APPROVED]) { nodes { body author { login } createdAt isMinimized } }
    reviewThreads(first: 100, after: $after) { ` + pageFields + ` nodes {
      isResolved isOutdated path line originalLine diffSide
      comments(first: 20) { totalCount nodes { body author { login } } }
    } }`}

type discussionNode struct {
	LatestOpinionatedReviews page[commentNode]
	Comments, Reviews        page[commentNode]
	ReviewThreads            page[threadNode]
}

type commentNode struct {
	State, Body string
	Author      struct{ Login string }
	CreatedAt   time.Time
	IsMinimized bool
}

type threadNode struct {
	IsResolved, IsOutdated bool
	Path, DiffSide         string
	Line, OriginalLine     int
	Comments               page[commentNode]
}

func (g *gitHub) Discussion(ctx context.Context, number int) (Discussion, error) {
	pull, err := askPull[discussionNode](ctx, g, discussionQuery, number, "")
	if err == nil {
		err = pull.ReviewThreads.readOn(func(cursor string) (page[threadNode], error) {
			later, err := askPull[discussionNode](ctx, g, discussionQuery, number, cursor)
			return later.ReviewThreads, err
		})
	}
	d := Discussion{Cut: pull.ReviewThreads.cut()}
	for _, review := range pull.LatestOpinionatedReviews.Nodes {
		if c := review.comment(); review.State == "CHANGES_REQUESTED" && c.Text != "" {
			d.Requests = append(d.Requests, c)
		}
	}
	for _, node := range slices.Concat(pull.Comments.Nodes, pull.Reviews.Nodes) {
		if c := node.comment(); c.Text != "" && !node.IsMinimized {
			d.Remarks = append(d.Remarks, Remark{c, node.CreatedAt})
		}
	}
	slices.SortStableFunc(d.Remarks, func(a, b Remark) int { return a.At.Compare(b.At) })
	for _, node := range pull.ReviewThreads.Nodes {
		if !node.IsResolved {
			d.Threads = append(d.Threads, node.thread())
		}
	}
	return d, err
}

func (n threadNode) thread() Thread {
	t := Thread{Path: oneLine(n.Path), Line: cmp.Or(n.Line, n.OriginalLine), Outdated: n.IsOutdated}
	t.Removed = n.DiffSide == "LEFT"
	for _, c := range n.Comments.Nodes {
		t.Comments = append(t.Comments, c.comment())
	}
	if unread := n.Comments.TotalCount - len(n.Comments.Nodes); unread > 0 {
		t.Comments = append(t.Comments, Comment{Author: "others", Text: "(" + text.Count(unread, "later comment") + ")"})
	}
	return t
}

func (n commentNode) comment() Comment {
	body := strings.TrimSpace(secret.Mask(ansi.Sanitize(n.Body)))
	return Comment{Author: cmp.Or(oneLine(n.Author.Login), "someone"), Text: text.Clip(body, longestComment)}
}

// Log tries once more without the flag, which an older gh neither knows nor needs.
func (g *gitHub) Log(ctx context.Context, check Check) (string, error) {
	path := "repos/" + g.owner + "/" + g.name + "/actions/jobs/" + check.Job + "/logs"
	log, err := g.download(ctx, "--allow-escape-sequences", path)
	if err != nil && bytes.Contains(log.text, []byte("unknown flag")) {
		log, err = g.download(ctx, path)
	}
	if failure, ok := errors.AsType[*proc.Error](err); ok {
		failure.Stderr = string(log.text)
	}
	if err != nil {
		return "", g.explain(err)
	}
	return log.failed(), nil
}

func (g *gitHub) download(ctx context.Context, args ...string) (*logEnd, error) {
	var end logEnd
	_, err := g.api(ctx, proc.Command{Args: args, Output: &end})
	end.trim()
	return &end, err
}

// logEnd keeps the end of a log. A test runner may go on for megabytes after a failure, and so may a later step. So of
// what comes before, it keeps the first lines that announce a failure, and the end of the last step that failed.
type logEnd struct {
	text        []byte
	failures    []string
	stepEnd     string
	lastDropped string
}

// failed is what the failed steps wrote, as far as that was kept.
func (e *logEnd) failed() string {
	log := string(e.text)
	if e.stepEnd != "" && !strings.Contains(log, stepFailed) {
		log = e.stepEnd
	}
	return strings.Join(append(e.failures, failedSteps(log)), "\n")
}

func (e *logEnd) Write(p []byte) (int, error) {
	if len(e.text) > 2*longestLog {
		e.trim()
	}
	e.text = append(e.text, p...)
	return len(p), nil
}

// trim leaves at most longestLog bytes, from the start of a line if there is one.
func (e *logEnd) trim() {
	excess := len(e.text) - longestLog
	if excess <= 0 {
		return
	}
	excess += bytes.IndexByte(e.text[excess:], '\n') + 1
	dropped := string(e.text[:excess])
	if end := strings.LastIndex(dropped, stepFailed); end >= 0 {
		e.stepEnd = e.lastDropped + dropped[:end+len(stepFailed)]
	}
	e.lastDropped = dropped // the step may have ended just after it
	for line := range strings.Lines(dropped) {
		_, rest, _ := strings.Cut(line, " ") // after its time
		if len(e.failures) < mostFailures && mayReportFailure(rest) {
			if rest = strings.TrimSpace(ansi.Sanitize(rest)); agent.ReportsFailure(rest) {
				e.failures = append(e.failures, secret.Mask(rest))
			}
		}
	}
	e.text = slices.Delete(e.text, 0, excess)
}

// mayReportFailure spares nearly all lines the removal of their colours.
func mayReportFailure(line string) bool {
	return strings.Contains(line, "FAIL") || agent.ReportsFailure(line)
}

// failedSteps cuts the log of a job down to the steps that reported an error, without times and markup. If none did,
// it gives all steps.
func failedSteps(log string) string {
	var all, failed, step []string
	inHeader, red := false, false
	endStep := func() {
		all = append(all, step...)
		if red {
			failed = append(failed, step...)
		}
		step, red = nil, false
	}
	for line := range strings.Lines(ansi.Sanitize(strings.TrimPrefix(log, "\ufeff"))) {
		line = withoutTime(strings.TrimRight(line, " \n"))
		switch command, begins := strings.CutPrefix(line, "##[group]Run "); {
		case begins:
			endStep()
			step, inHeader = []string{"$ " + command}, true
		case line == "Post job cleanup.":
			endStep()
		case line == "##[endgroup]":
			inHeader = false
		case strings.HasPrefix(line, stepFailed):
			red = true
		case strings.HasPrefix(line, "##[error]"):
			step, red = append(step, "Error: "+strings.TrimPrefix(line, "##[error]")), true
		case !inHeader && line != "": // the header repeats the script and lists the environment
			step = append(step, strings.TrimPrefix(line, "##[group]"))
		}
	}
	endStep()
	if len(failed) == 0 {
		failed = all
	}
	return secret.Mask(strings.Join(failed, "\n"))
}

func withoutTime(line string) string {
	stamp, rest, _ := strings.Cut(line, " ")
	if _, err := time.Parse(time.RFC3339Nano, stamp); err != nil {
		return line
	}
	return rest
}
