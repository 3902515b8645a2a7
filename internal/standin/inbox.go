package standin

// userMessage is a message to the model, or a slash command.
type userMessage struct {
	Text    string
	Origin  string // "human" for what a person sent
	Meta    bool
	command bool
}

// enqueue leaves a message for the running turn, or for the next one.
func (w *worker) enqueue(m userMessage) {
	if w.interrupt != nil {
		w.main.add(record{Type: "queue-operation", Operation: "enqueue", Content: m.Text})
	}
	w.inbox = append(w.inbox, m)
	w.arrived.Signal()
}

// dequeue waits for a message. The session is published as idle only if there is none.
func (w *worker) dequeue() userMessage {
	for len(w.inbox) == 0 {
		w.publish()
		w.arrived.Wait()
	}
	next := w.inbox[0]
	w.inbox = w.inbox[1:]
	return next
}

// absorbInbox gives the model the messages that came while a tool ran, within the same turn.
func (w *worker) absorbInbox() {
	var commands []userMessage
	for _, m := range w.inbox {
		if m.command {
			commands = append(commands, m)
			continue
		}
		queued := &attachment{Type: queuedCommand, Prompt: m.Text, Origin: &origin{m.Origin}}
		w.main.add(record{Type: "queue-operation", Operation: "remove", Reason: "absorbed_mid_turn", Content: m.Text})
		w.main.add(record{Type: "attachment", Attachment: queued})
	}
	w.inbox = commands
}
