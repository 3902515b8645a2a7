package script

import "cmp"

// The scenarios in this file open a prompt in manual mode. Those that edit need a linked worktree.

// MCPReady is the gate that the MCP server of a test opens when the CLI has asked for its tools.
const MCPReady = "mcp-ready"

func (s scene) release(file string) Call {
	return Bash("touch "+quote(File(s.Home, file)), "Run the release step")
}

func (s scene) bashPrompt() []Reply {
	return []Reply{
		Say("The release comes next.", s.release(cmp.Or(s.arg, "released"))),
		Say("Released." + finished),
	}
}

func (s scene) gatedBashPrompt() []Reply {
	return []Reply{Do(s.release("released")).When(File(s.Home, s.arg)), Say("Released." + finished)}
}

func (s scene) writePrompt() []Reply {
	file := s.path(cmp.Or(s.arg, "notes") + ".txt")
	return []Reply{Do(Write(file, "first line\nsecond line\n")), Say("Written." + finished)}
}

func (s scene) editPrompt() []Reply {
	source := s.path("main.go")
	return []Reply{
		Do(Read(source)),
		Do(Edit(source, "hello", cmp.Or(s.arg, "goodbye"))),
		Say("Edited." + finished),
	}
}

func (s scene) twoEditPrompts() []Reply {
	source, ignores := s.path("main.go"), s.path(".gitignore")
	return []Reply{
		Do(Read(source), Read(ignores)),
		Do(Edit(source, "hello", "goodbye"), Edit(ignores, ".runtime", ".scratch")),
		Say("Both are edited." + finished),
	}
}

func (scene) fetchPrompt() []Reply {
	// The top-level domain "invalid" is reserved, and never resolves.
	fetch := Call{"WebFetch", Input{URL: "https://example.invalid/limits", Prompt: "List the rate limits"}}
	return []Reply{Do(fetch), Say("I looked the limits up." + finished)}
}

// mcpPrompts calls the tool query of the MCP server db twice at once.
func (s scene) mcpPrompts() []Reply {
	query := func(sql string) Call { return Call{"mcp__db__query", Input{SQL: sql}} }
	return []Reply{
		Do(query("select count(*) from orders"), query("delete from orders")).When(File(s.Home, MCPReady)),
		Say("Both queries are answered." + finished),
	}
}

func (s scene) subagentPrompt() []Reply { return delegation("permission:" + s.arg) }

// planPrompt needs a session in plan mode.
func (s scene) planPrompt() []Reply {
	const plan = "# Count pages\n\n1. Write the function.\n2. Test a partial page.\n"
	return []Reply{
		Do(Write(s.PlanFile, plan)),
		Do(Call{Name: "ExitPlanMode"}),
		Say("The plan is settled." + finished),
	}
}

var (
	databaseQuestion = Question{
		Header:   "Database",
		Question: "Which database should the service use?",
		Options:  []Option{{"Postgres", "Runs as a server"}, {"SQLite", "Lives in one file"}},
	}
	cacheQuestion = Question{
		Header:   "Cache",
		Question: "Which cache should it use?",
		Options:  []Option{{"Redis", "Shared"}, {"Memory", "Per process"}},
	}
	platformsQuestion = Question{
		Header:      "Platforms",
		Question:    "Which platforms get a build?",
		MultiSelect: true,
		Options:     []Option{{"Linux", "For servers"}, {"macOS", "For laptops"}, {"Windows", "Untested so far"}},
	}
)

func (scene) question() []Reply     { return asking(databaseQuestion) }
func (scene) twoQuestions() []Reply { return asking(databaseQuestion, cacheQuestion) }
func (scene) multiSelect() []Reply  { return asking(platformsQuestion) }

func asking(questions ...Question) []Reply {
	return []Reply{Say("This choice is not mine to make.", Ask(questions...)), Say("Thanks." + finished)}
}
