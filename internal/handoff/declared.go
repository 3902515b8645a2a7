package handoff

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
)

// Where the formats that have a home keep their files, from the root of a worktree.
const (
	RelayDir   = ".claude/.runtime/handoff"
	MemoryDir  = ".claude/handoff"
	PrivateDir = ".claude/.runtime/handoff-tui" // drafts and copies, which are never listed
	taskDir    = ".ai/task-handoffs"
)

var relayKeys = [...]string{"created_at", "project_id", "mem_class", "active_branch", "plan_file", "next_action"}

func (d *document) format(path string) Format {
	present := func(keys ...string) (n int) {
		for _, key := range keys {
			if d.front.get(key).line > 0 {
				n++
			}
		}
		return n
	}
	in := func(dir string) bool { return strings.HasSuffix(filepath.Dir(path), dir) }
	keys, shaped := present(relayKeys[:]...), d.has("where the work stopped")
	switch {
	case d.planSection() >= 0:
		return PlanFormat
	case keys >= 4, present("mem_class") > 0, keys >= 2 && shaped, in(RelayDir) && (keys > 0 || shaped):
		return Relay
	case present("sequence", "agent") == 2:
		return Memory
	case present("task") > 0 && (present("launch_repo", "repos") > 0 || in(taskDir)):
		return Task
	case len(d.front) == 0 && d.has("goal") && d.has("current state") && d.has("next steps"):
		return Payload
	}
	return Notes
}

// readDeclarations takes what a document says of where and how its successor runs.
func (h *Handoff) readDeclarations(d *document) {
	h.Scope, h.planFile = d.scope(), d.front.get("plan_file")
	if model := d.front.get("model").value(); isName(model) && (h.Format != Notes || !isOtherVendors(model)) {
		h.Model = model
	}
	if h.Format == Memory {
		h.Agent = ansi.Line(d.front.get("agent").value())
		h.Sequence, _ = strconv.Atoi(d.front.get("sequence").value())
	}
	h.readHop(d.front.get("hop"))
	h.readWorktree(d)

	branch := d.front.get("active_branch", "branch", "git_branch").value()
	labels := []string{"branch", "current branch", "active branch", "working branch", "git branch"}
	if keyed := d.data.Get(labels...).Text; branch == "" && !strings.Contains(keyed, " ") {
		branch = keyed
	}
	if branch == "" && h.Format != Relay && h.Format != PlanFormat {
		value, _ := markdown.Labelled(d.blocks, labels...)
		// Without backticks, only a lone word or one with a slash is surely a name and not the start of a sentence.
		name := markdown.FirstValue(value)
		if strings.HasPrefix(value, "`") || strings.Contains(name, "/") || name == value {
			branch = name
		}
	}
	if branch = markdown.FirstValue(branch); isName(branch) && branch != "HEAD" && branch != "detached" {
		h.Branch = branch
	}
}

func (h *Handoff) readHop(f field) {
	if f.line == 0 || strings.EqualFold(f.raw, "null") {
		return
	}
	hop, err := strconv.ParseUint(f.raw, 10, 31)
	if err != nil {
		h.Refuse(f.line, "hop "+strconv.Quote(markdown.Plain(f.raw))+" is not a plain number",
			"write the number alone, as in `hop: 1`")
		return
	}
	h.Hop, h.HopLine = int(hop), f.line
}

func (h *Handoff) readWorktree(d *document) {
	declare := func(path string, line int) {
		switch {
		case markdown.IsBlank(path) && path != "." && path != "/":
		case !filepath.IsAbs(path):
			if h.Format == Relay {
				h.Refuse(line, "the worktree "+markdown.Plain(path)+" is not an absolute path",
					"write the whole path, or remove the line")
			}
		case h.Worktree == "":
			h.Worktree, h.WorktreeLine = filepath.Clean(path), line
		case h.Worktree != filepath.Clean(path):
			h.Warn(line, "this worktree differs from the one in the front matter, which is used", "make the two agree")
		}
	}
	f := d.front.get("worktree")
	declare(strings.Trim(f.value(), "`"), f.line)
	if value, i := markdown.Labelled(d.blocks, "your worktree"); i >= 0 {
		if path := markdown.FirstValue(value); strings.Contains(path, "/") {
			declare(path, d.blocks[i].Line)
		}
	}
}

// isName reports whether a value could name a branch or a model, and could not be taken for an option.
func isName(s string) bool {
	if markdown.IsBlank(s) || slices.Contains([]string{"unknown", "default"}, strings.ToLower(s)) {
		return false
	}
	return s[0] != '-' && ansi.Line(s) == s && !strings.ContainsAny(s, " ~^?*\\<>{}`\"") && !strings.Contains(s, "..")
}

// isOtherVendors reports whether a model is not Claude. In notes it then names their writer, not a model to launch.
func isOtherVendors(model string) bool {
	vendors := strings.Fields("gpt openai codex gemini grok deepseek kimi glm qwen minimax composer")
	name := strings.ToLower(model)
	return slices.ContainsFunc(vendors, func(vendor string) bool { return strings.HasPrefix(name, vendor) })
}
