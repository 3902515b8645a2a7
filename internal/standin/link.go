package standin

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"syscall"
	"time"

	"handoff-tui/internal/proc"
)

const (
	answerWithin = 10 * time.Second
	errSilent    = refusal("background service did not respond")
)

// link carries JSON messages between two of the stand-in's processes. The real protocol is private, and nothing else
// may speak this one.
type link struct {
	conn    net.Conn
	decoder *json.Decoder
}

func newLink(conn net.Conn) *link { return &link{conn, json.NewDecoder(conn)} }

func dial(path string) (*link, error) {
	conn, err := net.Dial("unix", path)
	switch {
	case errors.Is(err, syscall.ENOENT):
		return nil, refusal("connect ENOENT " + path)
	case errors.Is(err, syscall.ECONNREFUSED):
		return nil, refusal("connect ECONNREFUSED " + path)
	case err != nil:
		return nil, err
	}
	return newLink(conn), nil
}

// serve replaces a stale socket and hands each connection to handle, until the process exits.
func serve(path string, handle func(*link)) error {
	_ = os.Remove(path)
	listener, err := net.Listen("unix", path)
	if err != nil {
		return err
	}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				l := newLink(conn)
				defer l.Close()
				handle(l)
			}()
		}
	}()
	return nil
}

func (l *link) send(message any) error    { return json.NewEncoder(l.conn).Encode(message) }
func (l *link) receive(message any) error { return l.decoder.Decode(message) }
func (l *link) deadline(in time.Duration) { _ = l.conn.SetDeadline(time.Now().Add(in)) }

// Close ends the connection.
func (l *link) Close() { _ = l.conn.Close() }

type operation int

const (
	opPing operation = iota
	opStart
	opStop
	opShutdown
)

// request is a message to the daemon. The answer is the text of an error, or "".
type request struct {
	Op          operation
	ID, Prompt  string
	Env         []string
	KeepWorkers bool
}

// ask makes a request and leaves the connection open.
func (h home) ask(r request) (*link, error) {
	l, err := dial(h.socket())
	if err != nil {
		return nil, err
	}
	l.deadline(answerWithin)
	var problem string
	if l.send(r) != nil || l.receive(&problem) != nil {
		problem = string(errSilent)
	}
	if problem != "" {
		l.Close()
		return nil, refusal(problem)
	}
	return l, nil
}

func (h home) tell(r request) error {
	l, err := h.ask(r)
	if err == nil {
		l.Close()
	}
	return err
}

func (h home) daemonAnswers() bool {
	l, err := dial(h.socket())
	if err == nil {
		l.Close()
	}
	return err == nil
}

// holdDaemon starts the daemon if there is none, and keeps it from its idle exit until the link is closed.
func (h home) holdDaemon() (l *link, err error) {
	var started process
	proc.Until(context.Background(), answerWithin, func() bool {
		if l, err = h.ask(request{Op: opPing}); err == nil || started.alive() {
			return err == nil
		}
		var failure error
		if started, failure = h.spawn(os.Environ(), "daemon", "run"); failure != nil {
			err = failure
		}
		return failure != nil
	})
	return l, err
}
