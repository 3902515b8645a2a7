package send

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/handoff/author"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
)

// SessionFunc finds a background session, calls line with that session's directory, and delivers the result as a reply.
type SessionFunc func(ctx context.Context, id string, line func(dir string) (string, error)) error

// Request is one delivery.
type Request struct {
	Text          string
	To            string // clipboard, file:PATH, tmux:PANE, tmux:auto or session:ID
	From          string // "" is "agent"
	Filter        string // a pattern for the command that a pane runs; "" is DefaultFilter
	FilterAddress string // a pattern for a pane's session:window.pane; "" matches all
	Env           proc.Env
	Agents        agent.Backends // whose screens can be read
	Spool         string         // a private folder for a pane's file, unless that can lie in the receiver's directory
	Terminal      io.Writer      // for OSC 52; nil when there is no terminal
	Session       SessionFunc
	Workers       WorkersFunc // optional
}

// Receipt says where a handoff went. Its text is safe to show.
type Receipt struct {
	Target string
	Note   string // what else the sender should know, or ""
}

// Send delivers a request, with its tokens masked.
func Send(ctx context.Context, r Request) (Receipt, error) {
	text := handoff.Decode([]byte(r.Text))
	switch {
	case strings.TrimSpace(text) == "":
		return Receipt{}, errors.New("the handoff is empty, so nothing was sent: " +
			"name a file, or give the text on stdin")
	case len(r.Text) > handoff.MaxSize:
		return Receipt{}, errors.New("the handoff is larger than 1 MiB, so nothing was sent: shorten it")
	case strings.ContainsRune(text, 0):
		return Receipt{}, errors.New("the handoff is binary, so nothing was sent: save it as UTF-8 text")
	}
	masked := secret.Mask(text)
	if masked == text {
		return r.deliver(ctx)
	}
	r.Text = masked
	receipt, err := r.deliver(ctx)
	receipt.Note = strings.TrimPrefix(receipt.Note+"; what looks like a secret was masked", "; ")
	return receipt, err
}

func (r Request) deliver(ctx context.Context) (Receipt, error) {
	transport, target, _ := strings.Cut(r.To, ":")
	switch {
	case r.To == "clipboard":
		return r.toClipboard(ctx)
	case transport == "file" && target != "":
		return r.toFile(target)
	case transport == "tmux" && target != "":
		return r.toPane(ctx, target)
	case transport == "session" && target != "" && r.Session != nil:
		return r.toSession(ctx, target)
	}
	return Receipt{}, fmt.Errorf("cannot send to %q: "+
		"use clipboard, file:PATH, tmux:auto, tmux:%%6, tmux:SESSION:1.0 or session:ID", r.To)
}

func (r Request) toFile(path string) (Receipt, error) {
	// A shell does not expand a tilde that follows "file:".
	path = files.ExpandHome(path, r.Env.Get("HOME"))
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return Receipt{}, fmt.Errorf("%q is a folder, link or device, which would be replaced: name a plain file", path)
	}
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(0o600))
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return Receipt{}, fmt.Errorf("cannot write in %q (%w): name a folder that exists and is yours",
			filepath.Dir(path), failure.Err)
	} else if err != nil {
		return Receipt{}, err
	}
	defer func() { _ = file.Cleanup() }()
	if _, err := file.WriteString(r.Text); err != nil {
		return Receipt{}, err
	}
	return Receipt{Target: "file:" + ansi.Line(path)}, file.CloseAtomicallyReplace()
}

// toSession keeps the file inside the session's directory, because reading outside it stops on a permission prompt.
func (r Request) toSession(ctx context.Context, id string) (Receipt, error) {
	var path string
	err := r.Session(ctx, id, func(dir string) (string, error) {
		private, err := author.PrivateFolder(dir)
		if err != nil {
			return "", err
		}
		path, err = r.spool(private)
		return r.line(path), err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{Target: "session:" + ansi.Line(id), Note: "it was told to read " + path}, nil
}

// spool writes the text to a new file of mode 0600, whose path is safe to type.
func (r Request) spool(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if ansi.Line(dir) != dir {
		return "", fmt.Errorf("the folder %q has characters in its name that cannot be typed safely: rename it", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(dir, "sent-*.md")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(r.Text)
	return file.Name(), errors.Join(err, file.Close())
}

func (r Request) line(path string) string {
	return "[handoff from " + sender(r.From) + "] Read " + path + " and acknowledge in conversation."
}

// sender keeps of a name only what can neither press a key, close the bracket, nor mean anything to a shell.
func sender(name string) string {
	const longest = 40
	kept := []rune(strings.Join(strings.FieldsFunc(ansi.Line(name), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-/", r)
	}), " "))
	if len(kept) == 0 {
		return "agent"
	}
	return strings.TrimSpace(string(kept[:min(len(kept), longest)]))
}
