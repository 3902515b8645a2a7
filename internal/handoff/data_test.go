package handoff_test

import (
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
)

func TestUntidyJSONAndYAMLReadLikeTheCleanFile(t *testing.T) {
	const cleanJSON = `{"goal": "Carts", "branch": "carts", "next_steps": ["Total it"]}` + "\n"
	const cleanYAML = "goal: Carts\nbranch: carts\nnext_steps:\n  - Total it\n"
	for _, c := range []struct{ file, text string }{
		{"a.json", cleanJSON},
		{"a.json", `{"goal": "Carts", "branch": "carts", "next_steps": ["Total it",],}`},
		{"a.json", "// saved\n" + strings.Replace(cleanJSON, `"branch"`, `/* ours */ "branch"`, 1) + "// end"},
		{"a.json", "```json\n" + cleanJSON + "```"},
		{"a.json", "Here it is:\n\n```\n" + cleanJSON + "```\nGood luck."},
		{"a.md", "# Handoff\n\n~~~JSON\n" + cleanJSON + "~~~\n"},
		{"a.md", "\ufeff\r\n" + cleanJSON},
		{"a.yaml", cleanYAML},
		{"a.yaml", strings.Replace(cleanYAML, ": ", ":\u00a0", 1)},
		{"a.yaml", "```yaml\n---\n" + cleanYAML + "```\n"},
		{"a.md", "```\n" + cleanYAML + "```\n"},
		{"a.yml", "# Saved\ngoal: Carts # all\nbranch: carts # ours\nnext_steps: # soon\n  # a\n  - Total it # b\n"},
		{"a.md", "goal: 'Carts' # all\nbranch: carts # ours\nnext_steps: [Total it, Tag it] # soon\n"},
		{"a.md", "---\ngoal: \"Carts\" # all\nbranch: carts # ours\nnext_action: Total it # soon\n---\nHalf done."},
		{"a.yaml", "note: a: b\n" + strings.Replace(cleanYAML, "Total it", "Total it # soon", 1)},
		{"a.yaml", strings.Replace(cleanYAML, "  - ", "\t- ", 1)},
	} {
		h := handoff.Parse(c.file, []byte(c.text))
		if h.Title != "Carts" || h.Branch != "carts" || h.NextAction != "Total it" || len(h.Refusals) > 0 {
			t.Errorf("%s\n%s\ngave %q %q %q %v", c.file, c.text, h.Title, h.Branch, h.NextAction, h.Refusals)
		}
	}
}

func TestAHashIsACommentOnlyInYAML(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{strings.Replace(fixture(t, "relay"), "Fix: merge", "Merge", 1), "Merge PR #42"},
		{"---\nnext_action: Fix: merge PR #42\n---\nHalf done.", "Fix: merge PR #42"},
		{"---\nnext_action: Merge PR #42\n---\nHalf done.", "Merge PR"},
		{"---\nlaunch_repo: shop\ntask: 'Merge PR #42' # soon\n---\n", "Merge PR #42"},
		{"goal: carts\nnext: Merge PR#42\n", "Merge PR#42"},
		{"Status: half done\nNext: Merge PR #42\n", "Merge PR #42"},
	} {
		if got := parse(c.text).NextAction; got != c.want {
			t.Errorf("%s\ngave %q, want %q", c.text, got, c.want)
		}
	}
}

func TestJSONAndYAMLThatDoNotParseNameTheCause(t *testing.T) {
	for _, c := range []struct {
		file, text, cause string
		warning           bool
	}{
		{"a.json", "{\n\"goal\": \"Carts\"\n\"next\": \"Total it\"}", "JSON does not parse (line 3", false},
		{"a.json", "```json\n{'next': 'Total it'}\n```", "JSON does not parse (line 2", false},
		{"a.md", `{"next": "Total`, "JSON does not parse", false},
		{"a.yaml", "goal: Carts\nstate: a: b\nnext: Total it\n", "YAML does not parse (line 2", true},
		{"a.yaml", "goal: Carts\nstate: [a\n", "YAML does not parse", false},
	} {
		h := handoff.Parse(c.file, []byte(c.text))
		found := h.Refusals
		if c.warning {
			found = h.Warnings
		}
		if !slices.ContainsFunc(found, func(r *refusal.Refusal) bool { return strings.Contains(r.Cause, c.cause) }) {
			t.Errorf("%s\ngave %v", c.text, h.Findings)
		}
	}
}
