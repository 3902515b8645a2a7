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
	Hooks           map[string][]hookGroup `json:"hooks"`
	EnabledServers  []string               `json:"enabledMcpjsonServers"`
	DisabledServers []string               `json:"disabledMcpjsonServers"`
}

// policy decides which tool calls need a person's approval.
type policy struct {
	mode, isolation   string
	allow, deny, dirs []string

	permissionHooks                 []hookGroup
	enabledServers, disabledServers []string // of the project's .mcp.json
}

func (h home) policy(dir string, o options) policy {
	p := policy{mode: "auto", allow: splitRules(o.allowed), deny: splitRules(o.disallowed), dirs: o.dirs}
	top, _ := git(dir, "rev-parse", "--show-toplevel")
	project := filepath.Join(cmp.Or(top, dir), ".claude")
	sources := []string{
		h.path("settings.json"),
		filepath.Join(project, "settings.json"),
		filepath.Join(project, "settings.local.json"),
		o.settings,
		filepath.Join(o.plugin, "hooks", "hooks.json"),
	}
	for _, source := range sources {
		data, err := os.ReadFile(source)
		if err != nil {
			data = []byte(source) // --settings takes the JSON itself as well as a path
		}
		var s settings
		if json.Unmarshal(data, &s) == nil {
			p.merge(s)
		}
	}
	p.mode = modeOfSetting(cmp.Or(o.mode, p.mode))
	return p
}

func (p *policy) merge(s settings) {
	p.mode = cmp.Or(s.Permissions.Mode, p.mode)
	p.isolation = cmp.Or(s.Worktree.Isolation, p.isolation)
	p.allow = append(p.allow, s.Permissions.Allow...)
	p.deny = append(p.deny, s.Permissions.Deny...)
	p.permissionHooks = append(p.permissionHooks, s.Hooks[permissionEvent]...)
	p.enabledServers = append(p.enabledServers, s.EnabledServers...)
	p.disabledServers = append(p.disabledServers, s.DisabledServers...)
}

// modeOfSetting translates the name that settings and hooks have for manual mode.
func modeOfSetting(mode string) string {
	if mode == "default" {
		return "manual"
	}
	return mode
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
		separates := depth == 0 && (r == ',' || r == ' ')
		if !separates {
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
		byPrefix := prefix != pattern && strings.HasPrefix(subject, prefix)
		return name == tool && (!narrowed || subject == pattern || byPrefix)
	})
}

func (p policy) forbids(tool, subject string) bool { return covers(p.deny, tool, subject) }

// permits reports whether a call made in dir may run without a prompt.
func (p policy) permits(call script.Call, dir string) bool {
	if needsPerson(call) {
		return false
	}
	if p.mode == "auto" || covers(p.allow, call.Name, subject(call)) {
		return true
	}
	inside := slices.ContainsFunc(append([]string{dir}, p.dirs...), func(root string) bool {
		relative, err := filepath.Rel(root, call.Input.FilePath)
		return err == nil && filepath.IsLocal(relative)
	})
	switch call.Name {
	case "Read":
		return inside
	case "Write", "Edit":
		return inside && p.mode == "acceptEdits"
	case "WebFetch":
		return false
	case "Bash", "Monitor":
		return !slices.ContainsFunc(strings.Split(call.Input.Command, " && "), func(command string) bool {
			return !onlyReads(command) && !covers(p.allow, "Bash", command)
		})
	}
	_, _, isMCP := splitMCPName(call.Name)
	return !isMCP
}

func onlyReads(command string) bool {
	harmless := []string{"echo", "ls", "cat", "grep", "wc", "git status", "git log", "git diff"}
	return !strings.ContainsAny(command, ";&|>$`") &&
		slices.ContainsFunc(harmless, func(name string) bool { return strings.HasPrefix(command+" ", name+" ") })
}

// subject is what a call acts on.
func subject(call script.Call) string {
	in := call.Input
	if len(in.Questions) > 0 {
		return in.Questions[0].Question
	}
	return cmp.Or(in.Command, in.FilePath, in.URL, in.Name, in.Description)
}
