package codex

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"

	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	handshakeTimeout = 3 * time.Second
	queryTimeout     = 5 * time.Second
	changeTimeout    = 30 * time.Second
)

var (
	errSilent = refusal.New("the daemon of Codex does not answer", "run `codex app-server daemon restart`")
	errHungUp = refusal.New("the daemon of Codex has hung up", "see `handoff-tui health`, and try again")
)

// unwanted are the notifications that stream a turn's output to a subscriber.
var unwanted = []string{
	"item/agentMessage/delta", "item/commandExecution/outputDelta", "item/reasoning/summaryTextDelta",
	"item/reasoning/textDelta", "turn/diff/updated",
}

// object is the parameters or the result of a message that we send.
type object = map[string]any

// message is a JSON-RPC message. A request has an id and a method, a notification only a method, and a reply only an
// id.
type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *rpcError
}

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

// rpcError is a call that the daemon has refused.
type rpcError struct{ Message string }

func (e *rpcError) Error() string { return "codex: " + secret.Mask(text.Summary(e.Message)) }

func isRefused(err error) bool {
	_, refused := errors.AsType[*rpcError](err)
	return refused
}

// conn is a connection to the daemon. It is for one goroutine at a time, and closes when its context ends.
type conn struct {
	socket  net.Conn
	in      *bufio.Reader
	timeout time.Duration // of one call
	release func() bool
	calls   int
	unread  []message // that came while a reply was waited for
}

func dial(ctx context.Context, home Home) (*conn, error) {
	socket, err := home.dialSocket()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EINVAL) {
		return nil, errNoDaemon
	} else if err != nil {
		return nil, fmt.Errorf("the daemon of Codex cannot be reached: %w", err)
	}
	c := &conn{socket: socket, in: bufio.NewReader(socket), timeout: handshakeTimeout}
	c.release = context.AfterFunc(ctx, func() { _ = socket.Close() })
	if err := c.handshake(); err != nil {
		c.close()
		return nil, err
	}
	c.timeout = changeTimeout
	return c, nil
}

func (c *conn) handshake() error {
	_ = c.socket.SetDeadline(time.Now().Add(c.timeout))
	// The daemon sends nothing before it is asked, so nothing is left in the dialer's buffer.
	if _, _, err := (ws.Dialer{}).Upgrade(c.socket, &url.URL{Host: "localhost", Path: "/"}); err != nil {
		return explain(err)
	}
	err := c.call("initialize", object{
		"clientInfo": object{"name": "handoff_tui", "title": "handoff-tui", "version": "1"},
		// The calls that list and end a thread's commands are experimental.
		"capabilities": object{"experimentalApi": true, "optOutNotificationMethods": unwanted},
	}, nil)
	if err != nil {
		return err
	}
	return c.send(object{"method": "initialized"})
}

func (c *conn) close() {
	c.release()
	_ = c.socket.Close()
}

// explain words an error of the socket.
func explain(err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errSilent
	}
	_, closed := errors.AsType[wsutil.ClosedError](err)
	_, broken := errors.AsType[*net.OpError](err)
	if closed || broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errHungUp
	}
	return unknown(err.Error())
}

// unknown is something of Codex's that this version cannot interpret.
func unknown(what string) *refusal.Refusal {
	return refusal.New("Codex has said something that is not known ("+text.Summary(what)+")", "upgrade handoff-tui")
}

func (c *conn) send(m object) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.timeout))
	if err := wsutil.WriteClientText(c.socket, data); err != nil {
		return explain(err)
	}
	return nil
}

// call decodes the result into the last argument, which may be nil.
func (c *conn) call(method string, params object, result any) (err error) {
	began := time.Now()
	defer func() { slog.Debug("codex", "call", method, "took", time.Since(began), "err", err) }()
	c.calls++
	if err := c.send(object{"id": c.calls, "method": method, "params": params}); err != nil {
		return err
	}
	isReply := func(m message) bool { return m.Method == "" && string(m.ID) == strconv.Itoa(c.calls) }
	reply, found, err := c.await(c.timeout, isReply)
	switch {
	case err != nil:
		return err
	case !found:
		return errSilent
	case reply.Error != nil:
		return reply.Error
	case result != nil && json.Unmarshal(reply.Result, result) != nil:
		return unknown("the result of " + method)
	}
	return nil
}

// await takes the oldest message that is wanted, and keeps the others. It is no error if none comes in time.
func (c *conn) await(timeout time.Duration, wanted func(message) bool) (m message, found bool, err error) {
	deadline := time.Now().Add(timeout)
	for checked := 0; ; {
		if i := slices.IndexFunc(c.unread[checked:], wanted); i >= 0 {
			m = c.unread[checked+i]
			c.unread = slices.Delete(c.unread, checked+i, checked+i+1)
			return m, true, nil
		}
		checked = len(c.unread)
		_ = c.socket.SetReadDeadline(deadline)
		if _, err := c.in.Peek(1); errors.Is(err, os.ErrDeadlineExceeded) {
			return m, false, nil
		}
		if err := c.receive(); err != nil {
			return m, false, explain(err)
		}
	}
}

// receive reads a message that has begun to arrive.
func (c *conn) receive() error {
	_ = c.socket.SetDeadline(time.Now().Add(c.timeout))
	frames, err := wsutil.ReadServerMessage(c.in, nil)
	if err != nil {
		return err
	}
	for _, frame := range frames {
		if frame.OpCode.IsControl() {
			if err := wsutil.HandleServerControlMessage(c.socket, frame); err != nil {
				return err
			}
			continue
		}
		var m message
		if json.Unmarshal(frame.Payload, &m) != nil {
			return errors.New("a message that is not JSON-RPC")
		}
		c.unread = append(c.unread, m)
	}
	return nil
}

func anyMessage(message) bool { return true }
