package standin

import (
	"strings"
	"time"
)

// input is a message from `attach` or `logs` to a worker.
type input struct {
	Replay     bool
	Cols, Rows int
	Keys       []byte
}

// frame is a message from a worker.
type frame struct {
	Paint string
	Leave bool // the user asked for the agent view
}

// handle serves one `attach` or `logs`.
func (w *worker) handle(l *link) {
	var (
		board    keyboard
		previous key
	)
	for in := (input{}); l.receive(&in) == nil; in = (input{}) {
		w.mu.Lock()
		answer := frame{}
		if in.Replay {
			answer.Paint = w.screen.recording
		}
		if in.Cols > 0 && in.Rows > 0 {
			w.screen.cols, w.screen.rows = in.Cols, in.Rows
			w.screen.painted = nil
			w.screen.viewers[l] = true
		}
		for _, k := range board.feed(in.Keys) {
			answer.Leave = answer.Leave || w.press(k, k == previous)
			previous = k
		}
		w.paint()
		w.mu.Unlock()
		if answer != (frame{}) {
			_ = l.conn.SetWriteDeadline(time.Time{})
			_ = l.send(answer)
		}
	}
}

// press handles a key, and reports whether it leads to the agent view.
func (w *worker) press(k key, repeated bool) bool {
	s := &w.screen
	p := w.openPrompt()
	switch {
	case repeated && (k.name == keyCtrlC || k.name == keyCtrlD):
		return true
	case k.name == keyLeft && s.typed == "" && (p == nil || !p.hasPages()):
		return true
	case p != nil && (k.name == keyEsc || k.name == keyCtrlC):
		p.decide(decision{})
	case p != nil:
		if d := p.dialog.press(k); d != nil {
			p.decide(*d)
		}
	case k.name == keyEsc:
		w.interruptTurn()
	case k.name == keyCtrlC:
		s.typed = ""
		w.interruptTurn()
	case k.name != keyEnter:
		s.typed = k.edit(s.typed)
	case s.typed == "/exit":
		s.typed = ""
		return true
	case strings.TrimSpace(s.typed) != "":
		w.enqueue(userMessage{Text: strings.TrimSpace(s.typed), Origin: "human", command: isSlashCommand(s.typed)})
		s.typed = ""
	}
	return false
}
