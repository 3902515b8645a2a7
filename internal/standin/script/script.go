package script

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Interrupted opens the user message that the CLI adds when a turn is cut short.
const Interrupted = "[Request interrupted by user"

// Conversation is what a model is shown.
type Conversation struct {
	Messages []Message
	Name     string // of the session, where it is known
	Dir      string // the working directory
	Home     string
	PlanFile string // where a session in plan mode writes its plan
	ReadOnly bool   // the Write tool is not on offer
}

// Message is one reply of the model or one text from the user. Tool results are left out.
type Message struct {
	Assistant bool
	Text      string
}

// File is the path of a gate, a shell script or a saved script.
func File(home, name string) string { return filepath.Join(home, "mock", name) }

// Save sets the replies of sessions that have this name and no marker.
func Save(home, name string, replies []Reply) error {
	data, err := json.Marshal(replies)
	if err != nil {
		return err
	}
	return os.WriteFile(File(home, name+".json"), data, 0o600)
}

// OfHop is the name under which the script of a chain's hop is saved. Each hop has its predecessor's name.
func OfHop(name string, hop int) string { return fmt.Sprint(name, "-hop-", hop) }

// savedAs is the name of the conversation's saved script.
func (c Conversation) savedAs(p progress) string {
	var hop int
	_, after, _ := strings.Cut(p.prompt, "You are hop ")
	if _, err := fmt.Sscanf(after, "%d", &hop); err != nil {
		return c.Name
	}
	return OfHop(c.Name, hop)
}

// progress is how far a conversation has come in its script.
type progress struct {
	marker      marker
	prompt      string // the first message
	step        int    // the number of replies since the marker
	interrupted bool
	owesHandoff bool // it has been asked for one, and has not answered
	handedOff   bool
}

func (c Conversation) progress() progress {
	var p progress
	for _, m := range c.Messages {
		switch {
		case m.Assistant && p.owesHandoff: // that answer is no step of the script
			p.owesHandoff, p.handedOff = false, true
			continue
		case m.Assistant:
			p.step++
			continue
		case AsksForHandoff(m.Text):
			p.owesHandoff = true
			continue
		}
		p.prompt = cmp.Or(p.prompt, m.Text)
		p.interrupted = p.interrupted || strings.HasPrefix(m.Text, Interrupted)
		if found, ok := findMarker(m.Text); ok {
			p = progress{marker: found, prompt: p.prompt}
		}
		if _, count, ok := strings.Cut(m.Text, stepsLabel); ok {
			_, _ = fmt.Sscan(count, &p.step)
		}
	}
	return p
}

// Next is the model's answer to the conversation as it stands.
func Next(c Conversation) Reply {
	p := c.progress()
	if p.owesHandoff {
		return c.handoff(p)
	}
	var replies []Reply
	if p.marker.file != "" {
		replies = append(replies, Do(Read(p.marker.file)))
	}
	if p.marker.name != "" {
		replies = append(replies, c.scenario(p, len(replies))...)
	} else if json.Unmarshal([]byte(contents(File(c.Home, c.savedAs(p)+".json"))), &replies) != nil {
		replies = c.job(p.prompt)
	}
	if p.step < len(replies) && !p.interrupted {
		return replies[p.step]
	}
	return Say(cmp.Or(contents(File(c.Home, p.marker.arg+".next")), "Noted."+finished))
}

const stepsLabel = "Steps taken so far: "

// Summary is the text that replaces the conversation in a compaction. It holds what Next needs in order to go on.
func Summary(c Conversation) string {
	p := c.progress()
	if p.marker.file != "" {
		p.step-- // the summary holds the marker itself, so the reading of the file is no longer a step
	}
	summary := fmt.Sprintf("The work is under way.\nWorking directory: %s\n%s%d\n", c.Dir, stepsLabel, p.step)
	if p.marker.name != "" {
		summary += markerPrefix + p.marker.name + ":" + p.marker.arg + "\n"
	}
	return summary
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// contents is the text of a file that may be absent.
func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
