package standin

import (
	"cmp"
	"context"
	"slices"

	"handoff-tui/internal/standin/script"
)

// decision is the answer to a prompt, from the keyboard or from a hook.
type decision struct {
	allowed bool
	message string            // why not; a denial without one interrupts the turn
	answers map[string]string // by question
	mode    string            // a permission mode to switch to
	rules   []string          // what is allowed from now on
}

// dialog takes every key but Esc while it is on the screen.
type dialog interface {
	render(width int) []string
	// press returns nil until a key decides the dialog.
	press(k key) *decision
}

// prompt is a dialog, with what the session's files say while it is open.
type prompt struct {
	dialog     dialog
	needs      string
	waitingFor string
	block      *block
	atStartup  bool // the session has not begun, and has no file of its own yet
	decided    chan decision
}

// hasPages reports whether the prompt puts several questions, between which the arrow keys switch.
func (p *prompt) hasPages() bool { return p.block != nil && len(p.block.Questions) > 1 }

// decide keeps the first answer and drops any later one.
func (p *prompt) decide(d decision) {
	select {
	case p.decided <- d:
	default:
	}
}

// openPrompt is the prompt on the screen, or nil. Others wait behind it.
func (w *worker) openPrompt() *prompt {
	if len(w.prompts) == 0 {
		return nil
	}
	return w.prompts[0]
}

// await shows a prompt until a key or a hook decides it. An interruption denies it.
func (w *worker) await(ctx context.Context, p *prompt, hooks <-chan decision) (d decision) {
	p.decided = make(chan decision, 1)
	w.prompts = append(w.prompts, p)
	w.publish()
	w.unlocked(func() {
		for {
			var answered bool
			select {
			case d = <-p.decided:
			case <-ctx.Done():
			case d, answered = <-hooks:
				if !answered {
					hooks = nil
					continue
				}
			}
			return
		}
	})
	w.prompts = slices.DeleteFunc(w.prompts, func(other *prompt) bool { return other == p })
	w.publish()
	return d
}

// askPermission puts a call to the hooks and to the user, and applies what they grant.
func (w *worker) askPermission(ctx context.Context, t *thread, call script.Call) decision {
	hooks := w.runPermissionHooks(t, call)
	var (
		d        decision
		answered bool
	)
	if t != w.main {
		// A subagent's dialog opens only when its hooks have ended without an answer.
		w.unlocked(func() { d, answered = <-hooks })
	}
	if !answered {
		d = w.await(ctx, w.promptFor(t, call), hooks)
	}
	w.policy.mode = cmp.Or(d.mode, w.policy.mode)
	w.policy.allow = append(w.policy.allow, d.rules...)
	return d
}

// listRow is one line of a list of choices.
func listRow(indent string, pointed bool, text string) string {
	if pointed {
		return indent + "❯ " + text
	}
	return indent + "  " + text
}

// moveCursor applies an arrow key to the cursor of a list, which wraps around.
func moveCursor(cursor, length int, k key) int {
	if k.name == keyUp {
		return (cursor + length - 1) % length
	}
	return (cursor + 1) % length
}
