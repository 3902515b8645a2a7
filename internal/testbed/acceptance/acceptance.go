package acceptance

import (
	"testing"

	"handoff-tui/internal/testbed"
)

// CLI is the claude that a bed holds.
type CLI int

// The CLIs that a scenario can be meant for.
const (
	StandIn CLI = 1 << iota
	Real
	both = StandIn | Real
)

var scenarios = []struct {
	name string
	on   CLI
	play func(user)
}{
	{"rescued workers outlive the minute that orphans have", Real, outliveTheDaemon},
	{"hop: a chain outlasts the daemon, the supervisor and a usage limit", both, walkAway},
	{"codex: a chain meets a usage limit, goes on in Codex, is approved and lands", both, acrossAgents},
	{"codex: a crash is rescued, and a graceful restart is left alone", both, codexCrash},
	{"codex: three rescues are made, and a fourth is left to the user", both, codexCrashLoop},
	{"codex: a rescue leaves alone what died with an earlier daemon", both, codexDiedEarlier},
	{"codex: a crash is rescued though someone else has started the new daemon", both, codexRestartedByAnother},
	{"codex: a bare repository is as trusted as its worktree", both, codexBare},
	{"codex: only the branch of the launch is pushed", StandIn, codexOwnBranch},
	{"codex: its guards are kept", both, codexGuards},
	{"codex: Ctrl+Z leaves an approval open, and a denial waits for a reason", both, codexAttach},
	{"codex: a full context is handed off, and the chain goes to Claude Code and back", both, codexHops},
	{"codex: a plan runs and lands", both, codexPlan},
	{"codex: a switch that is refused waits the limit out", StandIn, refusedSwitch},
	{"codex: an agent that is missing or unused is never mentioned", both, oneAgent},
	{"codex: what is not known is unknown, and a frozen daemon hangs nothing", StandIn, codexOddities},
	{"codex: what runs without the daemon is stopped, or is not dead", StandIn, codexOutside},
	{"a plan runs to one branch, which lands", both, planToLanded},
	{"launch from the dashboard, watch, read, attach and return", both, launchAndWatch},
	{"an attach that is killed leaves the terminal as it was", both, killedAttach},
	{"a daemon crash is shown", both, crashIsShown},
	{"an untrusted folder is reported", both, untrustedFolder},
	{"a missing login is reported", both, missingLogin},
	{"a bad permission mode is reported", both, badMode},
	{"a successor reads its handoff without a prompt", both, readsItsHandoff},
	{"a new worktree gets the uncommitted work", both, newWorktree},
	{"only what belongs to a handoff goes with it", both, carriedFiles},
	{"what a handoff's session edited goes with it", both, sessionEdits},
	{"files are ticked and setup is approved in the dialog", StandIn, launchDialogChoices},
	{"setup runs once approved, and a failure stops the launch", both, setupApproval},
	{"a plan's worktrees get the setup, and its tokens are not stored", StandIn, planSetup},
	{"a killed launch is taken up", StandIn, killedLaunch},
	{"a killed launch whose agent goes on starts one session", both, launchOutlivesItsCommand},
	{"a killed waking whose agent goes on wakes the session once", both, wakingOutlivesItsCommand},
	{"the session of a killed launch can be cleaned up and restored", StandIn, killedLaunchIsRestored},
	{"a killed cleanup of a chain is finished by the next", StandIn, killedCleanupOfAChain},
	{"a launch that is killed in its setup runs all of that again", StandIn, killedSetup},
	{"what only setup changed does not land with a plan", StandIn, planSweepsSetup},
	{"a later global ignore rule reaches a successor at work", StandIn, laterGlobalRule},
	{"a plan that is killed as it makes a worktree takes that up", StandIn, killedPlanStart},
	{"a slow hook holds up no other launch", StandIn, slowHook},
	{"launches of one name get a worktree each", StandIn, namesakes},
	{"a deleted worktree is made again at a relaunch", StandIn, relaunchDeleted},
	{"a launch in each layout of repository", both, layouts},
	{"a launch in a repository that uses reftable", StandIn, reftable},
	{"no token is stored or sent", both, tokensAreMasked},
	{"a branch is read as people write it", StandIn, oddBranches},
	{"handoffs in the main checkout are not work", StandIn, handoffsAreNotWork},
	{"a successor starts where it is told to", both, givenPlaces},
	{"a typed task is launched, amended and landed", both, typedTask},
	{"a typed task is taken as it is written", StandIn, awkwardTasks},
	{"a typed task takes only the files that it names", StandIn, taskPlaces},
	{"a typed task is launched from the dashboard, in another repository", both, taskFromTheDashboard},
	{"many rows are landed, stopped and cleaned up by commands", both, landManyByCommand},
	{"many rows are launched, landed and cleaned up by keys", both, landManyByKeys},
	{"each refusal", both, refusals},
	{"two launches at once start one successor", both, simultaneousLaunches},
	{"three hops and a relaunch", both, chain},
	{"hop: a busy session and an idle one are handed off, and their work lands", both, handOffNow},
	{"hop: a session that only writes its handoff goes on", StandIn, writeOnly},
	{"hop: a dead session is handed off without a model", both, deadSessionHandsOff},
	{"hop: sessions that others launched", both, foreignHandsOff},
	{"hop: one that failed unasked is tried again", StandIn, failedHopIsRetried},
	{"hop: the old session goes on if the launch fails", StandIn, failedLaunchGoesOn},
	{"hop: one that is killed at each step is taken up", StandIn, killedHop},
	{"hop: it waits for a prompt that opens meanwhile", StandIn, promptDuringHop},
	{"hop: it waits out a usage limit", StandIn, limitDuringHop},
	{"hop: a successor in the main checkout stays there, and keeps its answers", StandIn, hopInMainCheckout},
	{"hop: a chain raises no alert before its end", StandIn, quietChain},
	{"hop: a chain halts at its ceiling, and when it changes nothing", StandIn, haltedChains},
	{"hop: uncommitted changes count as progress", StandIn, uncommittedIsProgress},
	{"hop: a session that says it has finished is not handed off", StandIn, finishedIsNotHandedOff},
	{"hop: an agent of a plan keeps its place", StandIn, agentHandsOff},
	{"hop: H hands an interactive claude off, and leaves it as it is", Real, ownSessionHandsOff},
	{"hop: an interactive claude outside a repository is handed off between turns", Real, ownSessionOutsideARepository},
	{"write, repair and amend a handoff in an editor", StandIn, inTheEditor},
	{"a session that others launched is linked to its handoff", both, foreignSession},
	{"source code in a prompt is no handoff", both, sourceInAPrompt},
	{"a rescue that failed is tried again", StandIn, rescueRetried},
	{"two dashboards rescue once, also while attached", both, rescueFromDashboards},
	{"a watch rescues three times and no more", both, rescueLimit},
	{"a deliberate stop is not rescued", both, deliberateStop},
	{"a loop, a retry and a stopped process are stalled", both, stalls},
	{"a usage limit pauses a session until it is continued", both, usageLimit},
	{"a session that waits to be woken is paused, and is not landed", both, waitsToBeWoken},
	{"a launch names a start-up dialog at once", both, startupDialog},
	{"a session that was denied waits for a reason", both, deniedWithoutAReason},
	{"answer from the table", both, answerFromTable},
	{"answer with reply", both, answerByCommand},
	{"by hook: every prompt of a realistic session", both, starter(ours).realisticSession},
	{"by screen: every prompt of a realistic session", both, starter(theirs).realisticSession},
	{"by hook: an edit is approved once, and another denied with a reason", both, starter(ours).edits},
	{"by screen: an edit is approved once, and another denied with a reason", both, starter(theirs).edits},
	{"by hook: a wider grant", both, starter(ours).grant},
	{"by screen: a wider grant", both, starter(theirs).grant},
	{"by hook: a fetch and a plan", both, starter(ours).otherTools},
	{"by screen: a fetch and a plan", both, starter(theirs).otherTools},
	{"by screen: the wider grant of our own successor's plan", both, planWithAGrant},
	{"by hook: two calls of one MCP tool", both, starter(ours).mcpCalls},
	{"by screen: two calls of one MCP tool", both, starter(theirs).mcpCalls},
	{"by hook: several options and the user's own words", both, starter(ours).questions},
	{"by screen: several options and the user's own words", both, starter(theirs).questions},
	{"by hook: with the user's own settings and a long state path", both, hookBesideSettings},
	{"by screen: where plugins are forbidden", StandIn, pluginForbidden},
	{"by hook: it ends once a key has answered", both, hookEndsAfterAKey},
	{"by screen: when the program of the hook has moved", both, movedProgram},
	{"a queued reply outlives a stop, and goes into a relaunch", both, queuedReplyAfterStop},
	{"a queued reply outlives a restart", both, queuedReplyAfterRestart},
	{"awkward replies arrive as written", both, awkwardReplies},
	{"a text from stdin that cannot be sent is kept", StandIn, unsentTextIsKept},
	{"three line comments outlast a kill, and arrive as one message", both, lineComments},
	{"line comments answer no prompt, and two dashboards send them once", both, commentsAtAPrompt},
	{"what is new outlasts a rebase, and the diff a landing", StandIn, reviewAgain},
	{"a draft is never sent along", both, draftIsKept},
	{"a subagent's prompt is shown whole and approved", both, subagentPrompt},
	{"several questions at once", both, severalQuestions},
	{"a stop that does not stop says so", StandIn, stubbornStop},
	{"a session that entered a worktree continues there", both, continueInWorktree},
	{"dead sessions continue", both, continueDead},
	{"one alert each, and one for a shared cause", both, alerts},
	{"a supervisor comes with a launch, rescues and goes", both, supervisorComesAndGoes},
	{"a supervisor that was killed or suspended is replaced", both, killedSupervisor},
	{"a supervisor's role passes through two dashboards", StandIn, rolePasses},
	{"a supervisor gives way to binaries and settings", StandIn, supervisorGivesWay},
	{"a supervisor wakes our successors after a usage limit", both, limitsAreWaitedOut},
	{"a supervisor that is killed as it wakes one does so once", both, killedWhileWaking},
	{"a supervisor goes on with a plan whose command was killed", StandIn, planGoesOnUnwatched},
	{"the activity is written when only commands run", StandIn, activityOfCommands},
	{"read-only changes nothing", StandIn, readOnly},
	{"from handoff to landed", both, handoffToLanded},
	{"a red gate blocks its commit, and is handed back", both, redGate},
	{"a conflict blocks a row, and is handed back from the table", StandIn, fixFromTheTable},
	{"pull request: from ready to merged and torn down, by keys", both, pullRequestByKeys},
	{"pull request: opened, read and handed back by commands", StandIn, pullRequestByCommands},
	{"pull request: the supervisor hands checks back three times, and merges", StandIn, followedToTheEnd},
	{"pull request: a plan lands by one", StandIn, planByPullRequest},
	{"a conflict is handed back to the successor", StandIn, conflict},
	{"a record is written, listed, briefed, launched and sent", both, writeAndSend},
	{"send to an interactive claude", Real, sendToClaude},
	{"an interactive claude is a row, and enter goes to its pane", Real, ownSession},
	{"a row has its tasks, and then its result", both, tasksAndResult},
	{"uncommitted work is handed back, and not offered for landing", both, uncommittedWork},
	{"a part of a name is refused, with the names that hold it", StandIn, partOfAName},
	{"after a reboot, continue --all takes everything up", both, afterAReboot},
	{"after a reboot, continue --all takes a plan up", StandIn, planAfterAReboot},
	{"the log says why a test failed", both, readTheLog},
	{"the log tells the user's words from the CLI's", both, logRecords},
	{"the log goes on into a hop that has left the registry", both, earlierHops},
	{"a plan runs from the dashboard", StandIn, planFromDashboard},
	{"a plan's dry run", StandIn, planDryRun},
	{"a blocked agent holds back its dependents until it is relaunched", both, blockedAgent},
	{"an edit out of scope holds back dependents", StandIn, strayAgent},
	{"an agent that reports a file which git does not show is blocked", both, boastfulAgent},
	{"two agents that touch one file are held", StandIn, overlappingAgents},
	{"missing fields get one follow-up", both, missingFields},
	{"a killed plan launches nobody twice", StandIn, killedPlan},
	{"a red check is mended by a follow-on agent", StandIn, followOnAgent},
	{"research agents end in findings", both, researchAgents},
	{"polish runs last", StandIn, polish},
	{"the demo leaves nothing behind", StandIn, demo},
}

// Run plays the scenarios that are meant for a CLI, each in a bed of its own.
func Run(t *testing.T, cli CLI, newBed func(testing.TB) *testbed.Bed) {
	for _, s := range scenarios {
		if s.on&cli != 0 {
			t.Run(s.name, func(t *testing.T) {
				t.Parallel()
				u := user{newBed(t), t}
				u.Allow("Bash", "Edit", "Write")
				defer u.explain()
				s.play(u)
			})
		}
	}
}
