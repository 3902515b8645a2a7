package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	// timeout is twice what GitHub allows a query.
	timeout = 20 * time.Second
	// notLoggedIn is gh's exit code when it has no login.
	notLoggedIn = 4
	// limitPause is the wait after a rate limit that names no time.
	limitPause = 2 * time.Minute
)

// ErrNoLogin is in the error of a user who has no program or no login for the forge, which trying again does not mend.
var ErrNoLogin = errors.New("no login")

type noLoginError struct{ *refusal.Refusal }

func (e noLoginError) Unwrap() []error { return []error{e.Refusal, ErrNoLogin} }

// gitHub is a repository on github.com or on an Enterprise host.
type gitHub struct {
	repository
	forkOwner string // set if branches are pushed to a fork
	env       proc.Env
}

func (g *gitHub) Name() string { return g.host + "/" + g.owner + "/" + g.name }

func (g *gitHub) Login() string {
	var tokens []bool
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"} {
		tokens = append(tokens, g.env.Get(name) != "")
	}
	return fmt.Sprint(g.env.Find("gh"), " ", filestamp.Of(hostsFile(g.env)).Modified, tokens)
}

// api runs `gh api` outside any repository, with the host named, so that gh chooses nothing itself.
func (g *gitHub) api(ctx context.Context, c proc.Command) ([]byte, error) {
	if c.Path = g.env.Find("gh"); c.Path == "" {
		repair := "install the GitHub CLI, and run `" + g.loginCommand() + "`"
		return nil, noLoginError{refusal.New("gh is not installed", repair)}
	}
	c.Args = append([]string{"api", "--hostname=" + g.host}, c.Args...)
	c.Dir, c.Timeout = "/", timeout
	c.Env = g.env.Without("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG").
		With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=0", "NO_COLOR=1")
	return proc.Run(ctx, c)
}

func (g *gitHub) loginCommand() string { return "gh auth login --hostname " + g.host }

// explain gives a failure of gh its repair.
func (g *gitHub) explain(err error) error {
	failure, ok := errors.AsType[*proc.Error](err)
	switch {
	case !ok || errors.Is(err, context.Canceled):
		return err
	case failure.Code == notLoggedIn, strings.Contains(failure.Stderr, "HTTP 401"):
		return noLoginError{refusal.New("gh is not logged in to "+g.host, "run `"+g.loginCommand()+"`")}
	case strings.Contains(failure.Stderr, "HTTP 4"):
		return g.refused(failure.Stderr)
	}
	return refusal.New(g.host+" cannot be reached ("+oneLine(err.Error())+")",
		"check the network, and that `gh api --hostname "+g.host+" rate_limit` works")
}

func (g *gitHub) refused(message string) *refusal.Refusal {
	return refusal.New(g.host+" says: "+oneLine(message),
		"check that `gh auth status` shows an account that may do this in "+g.owner+"/"+g.name)
}

func oneLine(foreign string) string { return text.Summary(secret.Mask(foreign)) }

// request is a GraphQL request. Names and texts go in its variables, never in its query.
type request[V any] struct {
	Operation string `json:"operationName"`
	Query     string `json:"query"`
	Variables V      `json:"variables"`
}

// response is the answer to a request. GitHub gives the data that it can beside its errors.
type response[T any] struct {
	Data   T
	Errors []struct {
		Message string
		Path    []any // names and indexes, down to the field that is null for it
	}

	pause time.Duration // that a rate limit which has been met asks for
}

// hasGapIn reports whether an error has blanked a field of one alias of the repository. Checks that a token may not
// read would otherwise look like none.
func (r response[T]) hasGapIn(alias string) bool {
	for _, e := range r.Errors {
		if len(e.Path) > 1 && e.Path[1] == alias {
			return true
		}
	}
	return false
}

// send makes a request, and decodes whatever comes back also if it fails.
func send[T, V any](ctx context.Context, g *gitHub, r request[V]) (answer response[T], err error) {
	input, err := json.Marshal(r)
	if err != nil {
		return answer, err
	}
	command := proc.Command{Args: []string{"--include", "--input=-", "graphql"}, Stdin: bytes.NewReader(input)}
	out, failure := g.api(ctx, command)
	headers, body, _ := strings.Cut(strings.ReplaceAll(string(out), "\r\n", "\n"), "\n\n")
	malformed := json.Unmarshal([]byte(body), &answer)
	var messages []string
	for _, e := range answer.Errors {
		messages = append(messages, e.Message)
	}
	said := strings.Join(messages, "; ")
	switch {
	case failure != nil && strings.Contains(strings.ToLower(said+failure.Error()), "rate limit"):
		answer.pause = pauseAsked(headers)
		return answer, refusal.New("the rate limit of "+g.host+" is used up",
			"wait: it is asked again "+text.When(time.Now().Add(answer.pause), time.Now()))
	case said != "":
		return answer, g.refused(said)
	case failure != nil:
		return answer, g.explain(failure)
	case malformed != nil:
		return answer, refusal.New("the answer of "+g.host+" cannot be read ("+malformed.Error()+")", "update gh")
	}
	return answer, nil
}

// pauseAsked reads the headers of an answer that has met a rate limit.
func pauseAsked(headers string) time.Duration {
	numbers := map[string]int64{}
	for line := range strings.Lines(strings.ToLower(headers)) {
		name, value, _ := strings.Cut(line, ":")
		if n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64); err == nil {
			numbers[name] = n
		}
	}
	pause := limitPause
	if seconds, given := numbers["retry-after"]; given {
		pause = time.Duration(seconds) * time.Second
	} else if left, given := numbers["x-ratelimit-remaining"]; given && left == 0 {
		pause = time.Until(time.Unix(numbers["x-ratelimit-reset"], 0))
	}
	return min(max(pause, time.Minute), time.Hour)
}
