package standin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/standin/script"
)

// mcpServer is an entry of a project's .mcp.json.
type mcpServer struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

type mcpTool struct {
	server            mcpServer
	name, description string
}

// splitMCPName takes a tool's name of the form mcp__SERVER__TOOL apart.
func splitMCPName(name string) (server, tool string, ok bool) {
	rest, prefixed := strings.CutPrefix(name, "mcp__")
	server, tool, _ = strings.Cut(rest, "__")
	return server, tool, prefixed && tool != ""
}

// connectMCP learns the tools of the project's servers, and asks about each server that no setting covers.
func (w *worker) connectMCP() {
	type project struct {
		Servers map[string]mcpServer `json:"mcpServers"`
	}
	file, _ := load[project](filepath.Join(w.main.dir, ".mcp.json"))
	for _, name := range slices.Sorted(maps.Keys(file.Servers)) {
		if !w.approvesServer(name) {
			continue
		}
		server := file.Servers[name]
		listing, _ := server.request(w.life, "tools/list", struct{}{})
		for _, tool := range listing.Get("tools").Array() {
			toolName := tool.Get("name").Str
			w.mcpTools["mcp__"+name+"__"+toolName] = mcpTool{server, toolName, tool.Get("description").Str}
		}
	}
}

func (w *worker) approvesServer(name string) bool {
	switch {
	case slices.Contains(w.policy.disabledServers, name):
		return false
	case slices.Contains(w.policy.enabledServers, name):
		return true
	}
	approved := w.await(w.life, mcpServerPrompt(name), nil).allowed
	list := "disabledMcpjsonServers"
	if approved {
		list = "enabledMcpjsonServers"
	}
	// A session that cannot store the answer still acts on it.
	_ = appendToSetting(filepath.Join(w.main.dir, ".claude", "settings.local.json"), list, name)
	return approved
}

// appendToSetting adds a value to a list in a settings file, and keeps the file's other settings.
func appendToSetting(path, list, value string) error {
	all, _ := load[map[string]json.RawMessage](path)
	if all == nil {
		all = map[string]json.RawMessage{}
	}
	var values []string
	_ = json.Unmarshal(all[list], &values)
	all[list], _ = json.Marshal(append(values, value))
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), save(path, all))
}

// request starts the server for one request, and returns its result.
func (s mcpServer) request(ctx context.Context, method string, params any) (gjson.Result, error) {
	const template = `{"jsonrpc":"2.0","method":"initialize","params":{"protocolVersion":"2025-06-18"},"id":1}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","method":%q,"params":%s,"id":2}
`
	encoded, err := json.Marshal(params)
	if err != nil {
		return gjson.Result{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	cmd := exec.CommandContext(ctx, s.Command, s.Args...)
	cmd.Stdin = strings.NewReader(fmt.Sprintf(template, method, encoded))
	out, err := cmd.Output()
	return gjson.GetBytes(out, "..#(id==2).result"), err
}

func (w *worker) callMCP(ctx context.Context, tool mcpTool, in script.Input) outcome {
	params := struct {
		Name      string       `json:"name"`
		Arguments script.Input `json:"arguments"`
	}{tool.name, in}
	var (
		result gjson.Result
		err    error
	)
	w.unlocked(func() { result, err = tool.server.request(ctx, "tools/call", params) })
	if err != nil {
		return failed(err.Error())
	}
	return outcome{text: result.Get("content.0.text").Str}
}
