package send

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/proc"
)

// clipboardTools are tried in this order.
var clipboardTools = []struct {
	name  string
	needs string // a variable without which the tool has no clipboard to reach
	args  []string
}{
	{"pbcopy", "PATH", nil},
	{"wl-copy", "WAYLAND_DISPLAY", nil},
	{"xclip", "DISPLAY", []string{"-selection", "clipboard"}},
	{"xsel", "DISPLAY", []string{"--clipboard", "--input"}},
}

var errNoClipboard = errors.New("there is no clipboard tool and no terminal")

// Copy puts a text on the clipboard with the system's tool. Without one it asks the terminal, which may be nil, and
// returns a note, since a terminal does not say whether it obeyed.
func Copy(ctx context.Context, env proc.Env, terminal io.Writer, text string) (note string, err error) {
	for _, tool := range clipboardTools {
		path := env.Find(tool.name)
		if path == "" || env.Get(tool.needs) == "" {
			continue
		}
		command := proc.Command{Path: path, Args: tool.args, Env: env, Stdin: strings.NewReader(text), Timeout: toolTimeout}
		if _, err := proc.Run(ctx, command); err != nil {
			return "", fmt.Errorf("nothing was copied (%w)", err)
		}
		return "", nil
	}
	if terminal == nil {
		return "", errNoClipboard
	}
	_, err = io.WriteString(terminal, xansi.SetSystemClipboard(text))
	return "sent to the terminal as OSC 52, which it may ignore; in tmux it needs `set-clipboard on`", err
}

func (r Request) toClipboard(ctx context.Context) (Receipt, error) {
	note, err := Copy(ctx, r.Env, r.Terminal, r.Text)
	if errors.Is(err, errNoClipboard) {
		return Receipt{}, fmt.Errorf("%w: install wl-copy, xclip or xsel, or send to file:PATH", err)
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("%w: send to file:PATH instead", err)
	}
	return Receipt{Target: "clipboard", Note: note}, nil
}
