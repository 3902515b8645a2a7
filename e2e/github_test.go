//go:build e2e && linux

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/standin/github"
	"handoff-tui/internal/testbed"
)

var publishedSchema = sync.OnceValues(func() (*ast.Schema, error) {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		return nil, err
	}
	return gqlparser.LoadSchema(&ast.Source{Name: "GitHub's schema", Input: string(text)})
})

// connectGH has the real gh send everything, as plain HTTP, to the bed's pretend GitHub.
func connectGH(t testing.TB, bed *testbed.Bed) string {
	t.Helper()
	if _, err := os.Stat(ghPath); err != nil {
		t.Fatal("our own copy of gh is missing: run .ci/install-gh")
	}
	socket := filepath.Join(bed.Env.Get("TMPDIR"), "github.sock")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: gitHubAPI{t, github.In(bed.Home)}}}
	server.Start()
	t.Cleanup(server.Close)
	bed.Write(
		filepath.Join(bed.Env.Get("XDG_CONFIG_HOME"), "gh", "config.yml"),
		"version: 1\nhttp_unix_socket: "+socket+"\n",
	)
	bed.Env = bed.Env.With("GH_ENTERPRISE_TOKEN=not-a-token-only-for-the-mock")
	return ghPath
}

// gitHubAPI fails the test for a request that GitHub's schema does not allow.
type gitHubAPI struct {
	t   testing.TB
	hub github.Hub
}

func (api gitHubAPI) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil { // gh was ended
		return
	}
	if r.Header.Get("Authorization") == "" {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	// The error is that of a bed which is being removed, and gh then gets an empty answer.
	_ = api.hub.Update(api.t.Context(), func(s *github.State) {
		if !strings.HasSuffix(r.URL.Path, "/graphql") {
			log, found := s.Log(r.URL.Path)
			if !found {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = io.WriteString(w, log)
			return
		}
		operation, err := validate(request)
		if err != nil {
			api.t.Errorf("GitHub would refuse %s: %v", request, err)
			return
		}
		if s.Fault == github.RateLimited {
			w.Header().Set("Retry-After", "600")
		}
		body, _ := s.Answer(api.t.Context(), request)
		var answer map[string]any
		_ = json.Unmarshal(body, &answer)
		answer["data"] = selected(answer["data"], operation.SelectionSet)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	})
}

func validate(request []byte) (*ast.OperationDefinition, error) {
	var r struct {
		OperationName, Query string
		Variables            map[string]any
	}
	decoder := json.NewDecoder(strings.NewReader(string(request)))
	decoder.UseNumber()
	schema, err := publishedSchema()
	if err := errors.Join(err, decoder.Decode(&r)); err != nil {
		return nil, err
	}
	document, faults := gqlparser.LoadQueryWithRules(schema, r.Query, nil)
	if len(faults) > 0 {
		return nil, faults
	}
	operation := document.Operations.ForName(r.OperationName)
	if operation == nil {
		return nil, errors.New("it has no such operation")
	}
	_, err = validator.VariableValues(schema, operation, r.Variables)
	return operation, err
}

// selected cuts an answer down to the fields that were asked for, so that we cannot come to rely on any other.
func selected(value any, fields ast.SelectionSet) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = selected(value[i], fields)
		}
	case map[string]any:
		kept := map[string]any{}
		keep(kept, value, fields)
		return kept
	}
	return value
}

func keep(kept, all map[string]any, fields ast.SelectionSet) {
	for _, field := range fields {
		switch field := field.(type) {
		case *ast.Field:
			name := cmp.Or(field.Alias, field.Name)
			kept[name] = selected(all[name], field.SelectionSet)
		case *ast.InlineFragment:
			keep(kept, all, field.SelectionSet)
		case *ast.FragmentSpread:
			keep(kept, all, field.Definition.SelectionSet)
		}
	}
}

// The acceptance scenario makes the other requests.
func TestTheRealGHQueuesAndFails(t *testing.T) {
	t.Parallel()
	if _, err := validate([]byte(`{"query": "{ viewer { noSuchField } }"}`)); err == nil {
		t.Error("the schema allows anything")
	}
	bed := realBed(t)
	bed.AddGitHub()
	bed.Git(bed.Repo, "push", "-q", "origin", "main:fix")
	const pageAndOne = 101
	checks := make([]github.Check, pageAndOne)
	for i := range checks {
		checks[i] = github.Check{Name: strconv.Itoa(i), Conclusion: "SUCCESS"}
	}
	bed.AddPull(github.Pull{Branch: "fix", Checks: checks, Threads: make([]github.Thread, pageAndOne)})
	bed.GitHub(func(s *github.State) { s.Queue = true })
	status := func(env ...string) (forge.Forge, forge.Status, error) {
		f, err := forge.Locate(bed.Env.With("GH_REPO=acme/shop").With(env...), git.Refs{Remote: "origin"})
		if err != nil {
			t.Fatal(err)
		}
		s, err := f.Status(t.Context(), []forge.Branch{{Name: "fix", Number: 99}, {Name: "none"}})
		return f, s, err
	}
	f, s, err := status()
	if err != nil || len(s.Pulls["fix"]) != 1 {
		t.Fatalf("beside an error in one alias it gives %+v, %v", s, err)
	}
	d, err := f.Discussion(t.Context(), 1)
	if p := s.Pulls["fix"][0]; len(p.Checks) != pageAndOne || p.Unresolved != pageAndOne || len(d.Threads) != pageAndOne {
		t.Errorf("it has %d checks and %d threads, and %d were read: %v", len(p.Checks), p.Unresolved, len(d.Threads), err)
	}
	if err := f.Merge(t.Context(), s.Pulls["fix"][0], forge.Squash); err != nil || !bed.Pull(1, nil).Queued {
		t.Errorf("it is not queued: %v", err)
	}
	fails := func(want string, env ...string) forge.Status {
		_, s, err := status(env...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %q it gives %v, want %q", env, err, want)
		}
		return s
	}
	fails("gh auth login", "GH_ENTERPRISE_TOKEN=")
	closed := filepath.Join(bed.Home, "closed")
	bed.Write(filepath.Join(closed, "config.yml"), "version: 1\nhttp_unix_socket: "+closed+"/none.sock\n")
	fails("cannot be reached", "GH_CONFIG_DIR="+closed)
	bed.GitHub(func(s *github.State) { s.Fault = github.RateLimited })
	if pause := fails("rate limit").Pause; pause.Seconds() != 600 {
		t.Errorf("the pause is %s", pause)
	}
}
