package shell

import (
	"context"
	"io"
	"os"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
)

// maxTail is how many bytes from the end of the output are kept.
const maxTail = 8 << 10

// tethered runs the command $1 beside a watcher, which ends the process group if its input closes without a line. That
// input is a pipe from us, so it closes however we die. The watcher is no child of the command, which may wait for all
// of its children, and it stays out of the command's folder, which is not removed while a process lives there.
const tethered = `exec 3<&0 </dev/null
(cd /; trap '' TERM; { read -r _ <&3 || { kill -TERM 0; sleep 1; kill -KILL 0; }; } &) >/dev/null 2>&1
exec /bin/sh -c -- "$1" 3<&-`

// Run runs a command in a folder, without input or a terminal, and returns the end of its output. Output, which may be
// nil, gets all of it as it comes, in whole lines. The error is that of proc.Run.
func Run(ctx context.Context, env proc.Env, dir, command string, output io.Writer) (tail string, err error) {
	watched, tether, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer func() {
		_, _ = tether.WriteString("done\n")
		_ = tether.Close()
		_ = watched.Close()
	}()
	log := &outputLog{output: output}
	lines := ansi.NewWriter(log)
	_, err = proc.Run(ctx, proc.Command{
		Path:        "/bin/sh",
		Args:        []string{"-c", "--", tethered, "sh", command},
		Dir:         dir,
		Env:         git.Scrub(env),
		Stdin:       watched,
		Output:      lines,
		LogOperands: true,
	})
	lines.Flush()
	return strings.TrimSpace(secret.Mask(log.tail)), err
}

// outputLog is given whole lines, so that no token is split between two writes.
type outputLog struct {
	output io.Writer
	tail   string // masked only at the end, since a private key spans lines
}

// Write never fails: a reader that has gone away must not fail the command.
func (l *outputLog) Write(p []byte) (int, error) {
	if l.output != nil {
		_, _ = io.WriteString(l.output, secret.Mask(string(p)))
	}
	l.tail += string(p)
	if extra := len(l.tail) - maxTail; extra > 0 {
		_, l.tail, _ = strings.Cut(l.tail[extra:], "\n") // a cut line could start with half a token
	}
	return len(p), nil
}
