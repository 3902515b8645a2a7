package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"

	"handoff-tui/internal/standin/script"
)

// This file has the wording of each kind of prompt.

const (
	cancelHint = "esc to cancel"
	proceed    = "Do you want to proceed?"
)

func (w *worker) promptFor(t *thread, call script.Call) *prompt {
	p := &prompt{waitingFor: "permission prompt", needs: "approve " + displayName(call.Name)}
	switch call.Name {
	case "AskUserQuestion":
		return questionPrompt(call.Input.Questions)
	case "ExitPlanMode":
		p.needs, p.dialog = "approve plan", planMenu(call.Input)
		return p
	}
	in := call.Input
	if target := cmp.Or(in.Command, in.FilePath, in.URL); target != "" {
		p.needs += ": " + target
	}
	text := w.wordingFor(call, t.dir)
	if t != w.main {
		text.title += " · from the " + agentType + " agent"
	}
	p.dialog = text.menu()
	return p
}

// displayName is what the screen and the job's file call a tool.
func displayName(tool string) string {
	if server, name, ok := splitMCPName(tool); ok {
		return server + " - " + name + " (MCP)"
	}
	return cmp.Or(map[string]string{"Edit": "Update", "WebFetch": "Fetch"}[tool], tool)
}

// wording is what differs between permission prompts.
type wording struct {
	title, subtitle string
	body            []string // between the dashed rules
	about           []string // after them
	question        string
	grants          []choice // between "Yes" and the denial
	denial, hint    string   // where they are not the usual ones
}

func (text wording) menu() *menu {
	heading := func(width int) []string {
		lines := []string{rule("─", width), " " + text.title}
		if text.subtitle != "" {
			lines = append(lines, hang(" ", text.subtitle)...)
		}
		dashed := []string{rule("╌", width)}
		return slices.Concat(lines, []string{""}, dashed, text.body, dashed, text.about, []string{"", " " + text.question})
	}
	yes := choice{label: "Yes", decision: decision{allowed: true}}
	no := choice{label: cmp.Or(text.denial, noLabel)}
	return &menu{
		heading: heading,
		choices: slices.Concat([]choice{yes}, text.grants, []choice{no}),
		footer:  cmp.Or(text.hint, "tab to amend") + " · " + cancelHint,
		indent:  " ",
	}
}

func grantRule(label, rule string) choice {
	return choice{label: label, decision: decision{allowed: true, rules: []string{rule}}}
}

func grantMode(label, mode string) choice {
	return choice{label: label, decision: decision{allowed: true, mode: mode}}
}

func (w *worker) wordingFor(call script.Call, dir string) wording {
	in := call.Input
	switch call.Name {
	case "Bash", "Monitor":
		return commandWording(call, dir)
	case "Write", "Edit":
		return editWording(call, dir)
	case "WebFetch":
		return fetchWording(in)
	case "Read":
		folder := filepath.Dir(in.FilePath)
		label := "Yes, allow reading from " + folder + " during this session"
		return wording{
			title:    "Read file",
			body:     hang(" ", "Read("+in.FilePath+")"),
			question: proceed,
			grants:   []choice{grantRule(label, "Read("+folder+"/*)")},
		}
	}
	return w.mcpWording(call, dir)
}

func commandWording(call script.Call, dir string) wording {
	command := call.Input.Command
	body := hang(" ", command)
	if len(body) > 1 {
		for i, line := range body {
			body[i] = " │" + line
		}
	}
	always := fmt.Sprintf("Yes, and don't ask again for %s commands in %s", ansi.Truncate(oneLine(command), 60, "…"), dir)
	return wording{
		title:    call.Name + " command",
		subtitle: call.Input.Description,
		body:     body,
		question: proceed,
		grants: []choice{
			grantRule(always, call.Name+"("+command+")"),
			grantMode("Yes, and switch to auto mode · auto mode handles these prompts for you", "auto"),
		},
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func editWording(call script.Call, dir string) wording {
	const acceptEdits = "Yes, and switch to accept edits (auto-approve file edits and common file commands) " +
		"for this session (shift+tab)"
	in := call.Input
	text := wording{
		subtitle: strings.TrimPrefix(in.FilePath, dir+"/"),
		grants:   []choice{grantMode(acceptEdits, "acceptEdits")},
	}
	data, err := os.ReadFile(in.FilePath)
	before := string(data)
	verb := "create"
	switch {
	case call.Name == "Edit":
		text.title, verb = "Edit file", "make this edit to"
		text.body = compare(before, strings.Replace(before, in.OldString, in.NewString, 1)).lines
	case err == nil:
		text.title, verb = "Overwrite file", "overwrite"
		text.body = compare(before, in.Content).lines
	default:
		text.title = "Create file"
		for i, line := range splitLines(in.Content) {
			text.body = append(text.body, hang(fmt.Sprintf("%3d ", i+1), line)...)
		}
	}
	text.question = "Do you want to " + verb + " " + filepath.Base(in.FilePath) + "?"
	return text
}

func fetchWording(in script.Input) wording {
	host := in.URL
	if parsed, err := url.Parse(in.URL); err == nil {
		host = parsed.Host
	}
	return wording{
		title:    "Fetch",
		subtitle: "Claude wants to fetch content from " + host,
		body:     hang(" ", "url: "+in.URL+"\nprompt: "+in.Prompt),
		question: "Do you want to allow Claude to fetch this content?",
		grants:   []choice{grantRule("Yes, and don't ask again for "+host, "WebFetch("+in.URL+")")},
		denial:   "No, and tell Claude what to do differently",
		hint:     "enter to confirm",
	}
}

func (w *worker) mcpWording(call script.Call, dir string) wording {
	server, tool, _ := splitMCPName(call.Name)
	title := server + " — " + strings.ToUpper(tool[:1]) + tool[1:]
	text := wording{
		title:    "Tool use",
		subtitle: title + " Tool: (MCP)",
		about:    []string{" About the " + title + " Tool:", " │ " + w.mcpTools[call.Name].description},
		question: proceed,
		grants:   []choice{grantRule("Yes, and don't ask again for "+title+" commands in "+dir, call.Name)},
	}
	input, _ := json.Marshal(call.Input)
	for name, value := range gjson.ParseBytes(input).ForEach {
		text.body = append(text.body, " "+name.Str+": "+value.Raw)
	}
	return text
}

func planMenu(in script.Input) *menu {
	heading := func(width int) []string {
		dashed := "  " + rule("╌", width-4)
		above := []string{rule("▔", width), "   Ready to code?", "", "   Here is Claude's plan:", dashed}
		below := []string{dashed, "", "  " + rule("─", width-4), "   Would you like to proceed?", ""}
		plan := strings.TrimPrefix(strings.TrimSpace(in.Plan), "# ")
		return slices.Concat(above, hang("   ", plan), below)
	}
	return &menu{
		heading: heading,
		choices: []choice{
			grantMode("Yes, and use auto mode", "auto"),
			grantMode("Yes, manually approve edits", "manual"),
			{label: "Tell Claude what to change", note: "shift+tab to approve with this feedback", takesText: true},
		},
		footer: shortenHome(in.PlanFile) + " · " + cancelHint,
		indent: "   ",
	}
}

func questionPrompt(questions []script.Question) *prompt {
	first := questions[0]
	var labels []string
	for _, option := range first.Options {
		labels = append(labels, option.Label)
	}
	shown := &block{}
	for _, q := range questions {
		shown.Questions = append(shown.Questions, blockQuestion{q.Question, q.Options})
	}
	return &prompt{
		dialog:     newForm(questions),
		needs:      fmt.Sprintf("answer: %s (%s)", first.Question, strings.Join(labels, " · ")),
		waitingFor: "input needed",
		block:      shown,
	}
}

func mcpServerPrompt(server string) *prompt {
	heading := func(width int) []string {
		return []string{
			rule("─", width),
			"  New MCP server found in this project: " + server,
			"",
			"  MCP servers may execute code or access system resources. All tool calls require approval.",
			"",
		}
	}
	choices := []choice{
		{label: "Use this MCP server", decision: decision{allowed: true}},
		{label: "Use this and all future MCP servers in this project", decision: decision{allowed: true}},
		{label: "Continue without using this MCP server"},
	}
	return &prompt{
		dialog: &menu{
			heading:    heading,
			choices:    choices,
			footer:     "enter to confirm · esc to reject",
			indent:     "  ",
			unnumbered: true,
			cursor:     len(choices) - 1,
		},
		needs:     "approve 1 new project MCP server (" + server + ") — attach to respond",
		atStartup: true,
	}
}
