package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// Name is the program name under which a binary acts as gh.
const Name = "gh"

var errLoggedOut = errors.New("nobody is logged in")

// Main runs one `gh api`, given the arguments after the program name, and returns its exit code.
func Main(args []string) int {
	ctx := context.Background()
	request, failure := io.ReadAll(os.Stdin)
	// A server finishes a request whose client has gone, so neither a signal nor a closed pipe may end this one halfway.
	signal.Ignore(syscall.SIGTERM)
	var answer strings.Builder
	serve := func(s *State) { failure = errors.Join(failure, s.serve(ctx, args, request, &answer)) }
	err := In(os.Getenv("HOME")).Update(ctx, serve)
	fmt.Print(answer.String())
	if err = errors.Join(err, failure); err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "gh:", err)
	if errors.Is(err, errLoggedOut) {
		return 4
	}
	return 1
}

func (s *State) serve(ctx context.Context, args []string, request []byte, answer io.Writer) error {
	switch {
	case len(args) < 3 || args[0] != "api" || !slices.Contains(args, "--hostname="+Host):
		return errors.New("this is a stand-in for gh: it takes `api --hostname=" + Host + "`")
	case s.Fault == LoggedOut:
		return errLoggedOut
	case s.Fault == Offline:
		return errors.New("connection refused")
	}
	if endpoint := args[len(args)-1]; endpoint != "graphql" {
		log, found := s.Log(endpoint)
		if !found {
			return errors.New("not found (HTTP 404)")
		}
		fmt.Fprint(answer, log)
		return nil
	}
	body, failure := s.Answer(ctx, request)
	fmt.Fprintf(answer, "HTTP/2.0 200 OK\nContent-Type: application/json\r\n\r\n%s", body)
	if failure != "" {
		return errors.New(failure)
	}
	return nil
}
