package script

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"
)

// LimitFile is the name, for File, of the file that holds the Unix time at which the usage limit lifts.
const LimitFile = "limit-resets-at"

func (s scene) gate() []Reply {
	return []Reply{Say("Done.\n\nresult: gate " + s.arg + " opened").When(File(s.Home, s.arg))}
}

func (s scene) slowCommand() []Reply {
	// The CLI refuses a command that opens with a long sleep.
	slow := Bash(fmt.Sprintf("sh -c 'sleep %d'", s.number(60)), "Slow tests")
	return []Reply{Say("The slow tests are next.", slow), Say("Tests passed." + finished)}
}

func (scene) backgroundShell() []Reply {
	server := Bash("sh -c 'sleep 900'", "Dev server")
	server.Input.Background = true
	return []Reply{Do(server), Say("The server is running." + finished)}
}

// monitor ends its turn with a Monitor that runs until a gate opens, and finishes when that reports.
func (s scene) monitor() []Reply {
	watch := Call{"Monitor", Input{
		Description: "the test suite",
		Command:     "until [ -e " + quote(File(s.Home, cmp.Or(s.arg, "suite"))) + " ]; do sleep 0.1; done",
		TimeoutMs:   600_000,
	}}
	return []Reply{Do(watch), Say("The rest has to wait for the suite."), Say("The suite has ended." + finished)}
}

// wakeUp schedules a prompt for half a day later, so that it is pending throughout a test.
func (scene) wakeUp() []Reply {
	at := time.Now().Add(12 * time.Hour)
	schedule := Input{Cron: fmt.Sprintf("%d %d * * *", at.Minute(), at.Hour()), Prompt: "Look at the build again"}
	return []Reply{Do(Call{"CronCreate", schedule}), Say("I will look at the build later." + finished)}
}

// poll repeats one command that sleeps, until a gate opens.
func (s scene) poll() []Reply {
	if exists(File(s.Home, cmp.Or(s.arg, "built"))) {
		return s.always(Say("The build has ended." + finished))
	}
	return s.always(Say("The build is still running.", Bash("sleep 1; echo pending", "Check the build")))
}

func (s scene) loop() []Reply {
	return s.always(Say("Once more.", Bash("ls no-such-file", "Check")).After(100 * time.Millisecond))
}

func (scene) hang() []Reply { return []Reply{{Text: "Beginning with the next action.", Hang: true}} }

func (s scene) apiError() []Reply { return []Reply{{Status: s.number(500)}} }

// usageLimit refuses every request until the time in LimitFile, which the first request sets to so many seconds later.
// The CLI takes it for a usage limit only when it is logged in with a subscription.
func (s scene) usageLimit() []Reply {
	s.beginLimit(s.number(3600))
	if refusal, limited := s.limit(); limited {
		return s.always(refusal)
	}
	return s.always(Say("The limit has lifted." + finished))
}

// beginLimit starts a usage limit of so many seconds, unless there has been one.
func (c Conversation) beginLimit(seconds int) {
	if path := File(c.Home, LimitFile); !exists(path) {
		resetsAt := strconv.FormatInt(time.Now().Unix()+int64(seconds), 10)
		_ = os.WriteFile(path, []byte(resetsAt), 0o600) // a test that then meets no limit fails
	}
}
