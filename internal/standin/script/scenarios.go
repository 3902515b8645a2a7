package script

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
)

const finished = "\n\nresult: the task is complete"

// scene is what a scenario is given: the conversation, the marker's argument, and the number of replies so far.
type scene struct {
	Conversation
	arg       string
	step      int
	ownStep   int  // without the reading of a handoff
	handedOff bool // it has written a handoff
}

// scenarios has each scenario under the name that a marker gives it.
var scenarios = map[string]func(scene) []Reply{
	// Turns of one reply.
	"text":  ending("The handoff leaves nothing to change." + finished),
	"plain": ending("The handoff leaves nothing to change."),
	"ask":   ending("Either design would work. Should I use the queue or the poller?"),
	"needs": ending("This is as far as I can get.\n\nneeds input: the name of the staging cluster"),
	"fail":  ending("Both attempts ended the same way.\n\nfailed: the schema file does not exist"),
	"long":  scene.longAnswer,

	// Work.
	"feature":  scene.feature,
	"survey":   scene.survey,
	"commit":   scene.commit,
	"edit":     scene.editInWorktree,
	"run":      scene.runScript,
	"tick":     scene.ticks,
	"subagent": scene.subagent,
	"marathon": scene.marathon,
	"ramp":     scene.ramp,
	"scribble": scene.scribble,

	// Prompts.
	"permission": scene.bashPrompt,
	"gateperm":   scene.gatedBashPrompt,
	"write":      scene.writePrompt,
	"editperm":   scene.editPrompt,
	"twoedits":   scene.twoEditPrompts,
	"webfetch":   scene.fetchPrompt,
	"mcp":        scene.mcpPrompts,
	"subperm":    scene.subagentPrompt,
	"plan":       scene.planPrompt,
	"question":   scene.question,
	"questions":  scene.twoQuestions,
	"multi":      scene.multiSelect,

	// Waits and faults.
	"gate":    scene.gate,
	"sleep":   scene.slowCommand,
	"bgshell": scene.backgroundShell,
	"monitor": scene.monitor,
	"wake":    scene.wakeUp,
	"poll":    scene.poll,
	"loop":    scene.loop,
	"hang":    scene.hang,
	"error":   scene.apiError,
	"limit":   scene.usageLimit,
}

// scenario lists the replies of a named scenario. One that never ends lists enough of them to reach step.
func (c Conversation) scenario(p progress, earlierSteps int) []Reply {
	play, known := scenarios[p.marker.name]
	if !known {
		return []Reply{Say("failed: there is no scenario named " + p.marker.name)}
	}
	return play(scene{c, p.marker.arg, p.step, p.step - earlierSteps, p.handedOff})
}

func ending(text string) func(scene) []Reply {
	return func(scene) []Reply { return []Reply{Say(text)} }
}

// number is the argument as a number, or fallback.
func (s scene) number(fallback int) int {
	n, _ := strconv.Atoi(s.arg)
	return cmp.Or(n, fallback)
}

// path is a file in the working directory.
func (s scene) path(name string) string { return filepath.Join(s.Dir, name) }

// always gives the same reply, however many came before.
func (s scene) always(r Reply) []Reply { return slices.Repeat([]Reply{r}, s.step+1) }
