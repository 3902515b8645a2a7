package testbed

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/standin/script"
)

// mcpServerScript is an MCP server with one tool, query, which logs each call. It answers one line of JSON at a time.
const mcpServerScript = `while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9][0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*)
		result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"db","version":"1"}}' ;;
	*'"tools/list"'*)
		result='{"tools":[{"name":"query","description":"Runs a query","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*)
		echo "$line" | sed 's/.*"sql":"\([^"]*\)".*/\1/' >>"$2"
		result='{"content":[{"type":"text","text":"1 row"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'"$id"',"result":'"$result"'}'
	case $line in *'"tools/list"'*) touch "$1" ;; esac
done
`

// ApproveMCP is the flag of a launch that approves the server of AddMCPServer. Without it a start-up dialog opens.
const ApproveMCP = `--settings={"enabledMcpjsonServers":["db"]}`

// AddMCPServer gives a checkout a .mcp.json with the server db, which the scenario mcp calls. It returns the file that
// gets a line for each query that runs.
func (b *Bed) AddMCPServer(dir string) (queries string) {
	b.t.Helper()
	queries = script.File(b.Home, "queries")
	server := b.Write(script.File(b.Home, "mcp-server.sh"), mcpServerScript)
	args, err := json.Marshal([]string{server, script.File(b.Home, script.MCPReady), queries})
	b.must(err)
	b.Write(filepath.Join(dir, ".mcp.json"), fmt.Sprintf(`{"mcpServers": {"db": {"command": "sh", "args": %s}}}`, args))
	return queries
}

// Subscribe replaces the made-up API key with a made-up subscription, which the scenario limit needs.
func (b *Bed) Subscribe() {
	b.t.Helper()
	const login = `{"claudeAiOauth": {
		"accessToken": "not-a-token-only-for-scripted-sessions",
		"expiresAt": 4102444800000,
		"scopes": ["user:inference", "user:profile"],
		"subscriptionType": "max"
	}}`
	b.Env = b.Env.Without("ANTHROPIC_API_KEY")
	b.Write(filepath.Join(b.ConfigDir, ".credentials.json"), login)
}

// LimitUntil sets the time at which the usage limit of the scenario limit lifts.
func (b *Bed) LimitUntil(reset time.Time) {
	b.t.Helper()
	b.Write(script.File(b.Home, script.LimitFile), strconv.FormatInt(reset.Unix(), 10))
}

// ResetLimitOf changes the time at which a session has been told that its usage limit lifts, as if that much time had
// passed. The session must have no process.
func (b *Bed) ResetLimitOf(id string, reset time.Time) {
	b.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(b.ConfigDir, "projects", "*", id+"*.jsonl"))
	if len(paths) != 1 {
		b.t.Fatalf("%s has the transcripts %q", id, paths)
	}
	transcript, err := os.ReadFile(paths[0])
	b.must(err)
	changed := regexp.MustCompile(`"resetsAt":\d+`).ReplaceAll(transcript, fmt.Appendf(nil, `"resetsAt":%d`, reset.Unix()))
	b.must(renameio.WriteFile(paths[0], changed, 0o600))
}
