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

func (r Request) toClipboard(ctx context.Context) (Receipt, error) {
	for _, tool := range []struct {
		name, needs string // needs is a variable without which the tool has no clipboard to reach
		args        []string
	}{
		{"pbcopy", "PATH", nil},
		{"wl-copy", "WAYLAND_DISPLAY", nil},
		{"xclip", "DISPLAY", []string{"-selection", "clipboard"}},
		{"xsel", "DISPLAY", []string{"--clipboard", "--input"}},
	} {
		path := r.Env.Find(tool.name)
		if path == "" || r.Env.Get(tool.needs) == "" {
			continue
		}
		_, err := proc.Run(
			ctx,
			proc.Command{Path: path, Args: tool.args, Env: r.Env, Stdin: strings.NewReader(r.Text), Timeout: toolTimeout},
		)
		if err != nil {
			return Receipt{}, fmt.Errorf("nothing was copied (%w): send to file:PATH instead", err)
		}
		return Receipt{Target: "clipboard"}, nil
	}
	if r.Terminal == nil {
		return Receipt{}, errors.New(
			"there is no clipboard tool and no terminal: install wl-copy, xclip or xsel, or send to file:PATH",
		)
	}
	_, err := io.WriteString(r.Terminal, xansi.SetSystemClipboard(r.Text))
	return Receipt{
		Target: "clipboard",
		Note:   "sent to the terminal as OSC 52, which it may ignore; in tmux it needs `set-clipboard on`",
	}, err
}
