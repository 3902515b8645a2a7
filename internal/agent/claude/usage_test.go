package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/agent"
)

func TestUsageCountsEachReplyOnceAndTakesTheLastCost(t *testing.T) {
	reply := func(id string, output int) string {
		return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"usage":{"input_tokens":1,`+
			`"cache_creation_input_tokens":10,"cache_read_input_tokens":100,"output_tokens":%d}}}`+"\n", id, output)
	}
	cost := func(dollars string) string { return `{"type":"cost-state","totalCostUSD":` + dollars + "}\n" }
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	log := reply("a", 1) + reply("a", 5) + cost("0.25") + cost("0.25")
	write("s.jsonl", log)
	write("s/subagents/agent-1.meta.json", "{}")
	write("s/subagents/agent-1.jsonl", reply("b", 2))
	meter := new(Backend).NewMeter(filepath.Join(dir, "s.jsonl"))
	if got, want := meter(), (agent.Usage{Input: 22, Cached: 200, Output: 7, Dollars: 0.25}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	write("s.jsonl", log+reply("c", 3)+cost("0.75"))
	if got, want := meter(), (agent.Usage{Input: 33, Cached: 300, Output: 10, Dollars: 0.75}); got != want {
		t.Errorf("after more work got %+v, want %+v", got, want)
	}
}
