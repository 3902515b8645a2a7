package standin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"handoff-tui/internal/standin/script"
)

// fork answers one prompt from a copy of a conversation, as `claude -p --resume ID --fork-session` does. It makes no
// call and writes nothing.
func (h home) fork(args []string) error {
	ofPrintMode := []string{"-p", "--fork-session", "--no-session-persistence", "--tools=", "--strict-mcp-config"}
	o := parseOptions(slices.DeleteFunc(args, func(arg string) bool { return slices.Contains(ofPrintMode, arg) }))
	if o.problem != "" {
		return refusal("error: " + o.problem)
	}
	found, _ := filepath.Glob(h.path("projects", "*", o.resume+".jsonl"))
	if len(found) == 0 {
		return refusal("No conversation found with session ID: " + o.resume)
	}
	t := &thread{path: found[0]}
	t.restore()
	reply := script.Next(script.Conversation{
		Messages: append(t.messages, script.Message{Text: o.prompt}),
		Dir:      workingDir(),
		Home:     os.Getenv("HOME"),
		ReadOnly: true,
	})
	reply.Await(context.Background())
	if reply.Status != 0 {
		_, message := script.Failure(reply.Status)
		fmt.Printf("API Error: %d %s\n", reply.Status, message)
		return refusal("")
	}
	fmt.Println(reply.Text)
	return nil
}
