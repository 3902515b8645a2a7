package standin

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/standin/script"
)

// settings is the part of a settings file that the stand-in obeys.
type settings struct {
	Permissions struct {
		Mode  string   `json:"defaultMode"`
		Allow []string `json:"allow"`
		Deny  []string `json:"deny"`
	} `json:"permissions"`
	Worktree struct {
		Isolation string `json:"bgIsolation"`
	} `json:"worktree"`
}

// policy decides which tool calls need a person's approval.
type policy struct {
	mode, isolation   string
	allow, deny, dirs []string
}

func (h home) policy(dir string, o options) policy {
	p := policy{mode: "auto", allow: splitRules(o.allowed), deny: splitRules(o.disallowed), dirs: o.dirs}
	top, _ := git(dir, "rev-parse", "--show-toplevel")
	project := filepath.Join(cmp.Or(top, dir), ".claude")
	for _, source := range []string{
		h.path("settings.json"), filepath.Join(project, "settings.json"), filepath.Join(project, "settings.local.json"), o.settings,
	} {
		data, err := os.ReadFile(source)
		if err != nil {
			data = []byte(source) // --settings takes the JSON itself as well as a path
		}
		var s settings
		if json.Unmarshal(data, &s) == nil {
			p.mode, p.isolation = cmp.Or(s.Permissions.Mode, p.mode), cmp.Or(s.Worktree.Isolation, p.isolation)
			p.allow, p.deny = append(p.allow, s.Permissions.Allow...), append(p.deny, s.Permissions.Deny...)
		}
	}
	if p.mode = cmp.Or(o.mode, p.mode); p.mode == "default" {
		p.mode = "manual"
	}
	return p
}

// splitRules cuts lists of tools at the commas and spaces that lie outside brackets.
func splitRules(lists []string) []string {
	var rules []string
	depth := 0
	rule := ""
	for _, r := range strings.Join(lists, ",") + "," {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth > 0 || r != ',' && r != ' ' {
			rule += string(r)
		} else if rule != "" {
			rules, rule = append(rules, rule), ""
		}
	}
	return rules
}

func covers(rules []string, tool, subject string) bool {
	return slices.ContainsFunc(rules, func(rule string) bool {
		name, pattern, narrowed := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
		prefix := strings.TrimRight(pattern, ":* ")
		return name == tool && (!narrowed || subject == pattern || prefix != pattern && strings.HasPrefix(subject, prefix))
	})
}

func (p policy) forbids(call *script.Call) bool { return covers(p.deny, call.Name, subject(call)) }

// permits reports whether a call made in dir may run without a prompt.
func (p policy) permits(call *script.Call, dir string) bool {
	if p.mode == "auto" || covers(p.allow, call.Name, subject(call)) {
		return true
	}
	near := slices.ContainsFunc(append([]string{dir}, p.dirs...), func(root string) bool {
		relative, err := filepath.Rel(root, call.Input.FilePath)
		return err == nil && filepath.IsLocal(relative)
	})
	switch call.Name {
	case "Read":
		return near
	case "Write", "Edit":
		return near && p.mode == "acceptEdits"
	case "Bash":
		return !slices.ContainsFunc(strings.Split(call.Input.Command, " && "), func(command string) bool {
			return !onlyReads(command) && !covers(p.allow, "Bash", command)
		})
	}
	return true
}

func onlyReads(command string) bool {
	harmless := []string{"echo", "ls", "cat", "grep", "wc", "git status", "git log", "git diff"}
	return !strings.ContainsAny(command, ";&|>$`") &&
		slices.ContainsFunc(harmless, func(name string) bool { return strings.HasPrefix(command+" ", name+" ") })
}

// subject is what a call acts on.
func subject(call *script.Call) string {
	in := call.Input
	if len(in.Questions) > 0 {
		return in.Questions[0].Question
	}
	return cmp.Or(in.Command, in.FilePath, in.Name, in.Description)
}
