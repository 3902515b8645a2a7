package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	// daemonTimeout allows for the first start, which copies the whole package.
	daemonTimeout = 90 * time.Second
	// restartTime is how long a graceful restart may take to start the new daemon. It first waits a minute for the turns.
	restartTime = 90 * time.Second
	// reloadTime is how long the new daemon may then take to load the threads.
	reloadTime = 3 * time.Second
	// exitTime is how long a daemon that has died may still hold its threads' locks.
	exitTime = time.Second
)

var errNoDaemon = errors.New("no daemon of Codex runs")

// DaemonInfo says that threads die with their daemon.
func (b *Backend) DaemonInfo() agent.DaemonInfo {
	return agent.DaemonInfo{StartCommand: "codex app-server daemon start"}
}

// NewProbe makes a prober of the daemon.
func (b *Backend) NewProbe() agent.Probe { return &prober{home: b.home} }

// StartDaemon starts a daemon, unless one runs. After a crash it has no thread loaded.
func (b *Backend) StartDaemon(ctx context.Context, _ *agent.Session) error {
	path, err := b.program.Path(b.env)
	if err != nil {
		return err
	}
	_, err = proc.Run(context.WithoutCancel(ctx), proc.Command{
		Path: path, Args: []string{"app-server", "daemon", "start"}, Dir: "/", Env: git.Scrub(b.env), Timeout: daemonTimeout,
	})
	if err == nil {
		return nil
	}
	said := err.Error()
	lastLine := said[strings.LastIndexByte(said, '\n')+1:] // the others report its progress
	return refusal.New("the daemon of Codex did not start ("+secret.Mask(text.Summary(lastLine))+")",
		"run `"+b.DaemonInfo().StartCommand+"` to see why")
}

// connect gives errNoDaemon if none listens.
func (b *Backend) connect(ctx context.Context) (*conn, error) {
	if p := b.NewProbe().Process(); p.Frozen {
		return nil, refusal.New("the daemon of Codex is frozen", fmt.Sprintf("run `kill -CONT %d`", p.PID))
	}
	return dial(ctx, b.home)
}

// connectOrStart is for the actions that put a thread to work.
func (b *Backend) connectOrStart(ctx context.Context) (*conn, error) {
	c, err := b.connect(ctx)
	if !errors.Is(err, errNoDaemon) {
		return c, err
	}
	if err := b.StartDaemon(ctx, nil); err != nil {
		return nil, err
	}
	return b.connect(ctx)
}

// dialSocket follows the link itself, since the link's own path may be too long for a socket's address.
func (h Home) dialSocket() (net.Conn, error) {
	path := h.Path("app-server-control", "app-server-control.sock")
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) {
		path = target
	}
	return net.DialTimeout("unix", path, time.Second)
}

// recoveryFile lists the threads that the next daemon reloads and continues by itself. A daemon writes it when it is
// told to leave, and a stop then removes it.
func (h Home) recoveryFile() string { return filepath.Join(h.daemonDir(), "loaded-threads.json") }

// reloading reports whether a graceful restart may be about to continue the turns that it has cut off.
func (h Home) reloading(p agent.DaemonProcess) bool {
	if p.Alive {
		return time.Since(p.Started) < reloadTime
	}
	return time.Since(filestamp.Of(h.recoveryFile()).Time()) < restartTime
}

type pidFile struct {
	PID              int
	ProcessStartTime string
	ProcessIdentity  struct {
		BootID     string
		StartTicks uint64
	}
}

// start is the process's start in the form that proc.Alive compares.
func (f pidFile) start() string {
	if ticks := f.ProcessIdentity.StartTicks; ticks != 0 {
		return strconv.FormatUint(ticks, 10)
	}
	return f.ProcessStartTime
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id))
})

func (f pidFile) ofEarlierBoot() bool {
	recorded := f.ProcessIdentity.BootID
	return recorded != "" && bootID() != "" && recorded != bootID()
}

// prober inspects the daemon. It is for one goroutine.
type prober struct {
	home    Home
	path    string
	stamp   filestamp.Stamp
	file    pidFile
	started time.Time // when that was written
}

// Process reads the pid file and checks its process. A file that a reboot or a graceful restart has left is no sign of
// a crash.
func (p *prober) Process() agent.DaemonProcess {
	if p.path == "" {
		p.path = filepath.Join(p.home.daemonDir(), "daemon.pid")
	}
	if stamp := filestamp.Of(p.path); stamp != p.stamp {
		p.stamp = stamp
		p.readFile()
	}
	if p.file.PID <= 0 || p.file.ofEarlierBoot() {
		return agent.DaemonProcess{}
	}
	info, alive := proc.Alive(p.file.PID, p.file.start())
	recovery := filestamp.Of(p.home.recoveryFile())
	if !alive && recovery.Exists() {
		return agent.DaemonProcess{}
	}
	return agent.DaemonProcess{
		Present: true, Alive: alive, Frozen: alive && info.Stopped, PID: p.file.PID, Started: p.started,
		Leaving: recovery.Time().After(p.started),
	}
}

// readFile keeps what it knows of the last daemon while the file is empty, as it is until the next one has started.
func (p *prober) readFile() {
	data, err := os.ReadFile(p.path)
	if err == nil && len(data) == 0 {
		return
	}
	p.file, p.started = pidFile{}, p.stamp.Time()
	_ = json.Unmarshal(data, &p.file) // one that cannot be read names no daemon
}

// Connect connects to the socket and hangs up without a word. It never blocks.
func (p *prober) Connect() agent.Reach {
	if !p.Process().Alive {
		return agent.Unreachable
	}
	socket, err := p.home.dialSocket()
	switch {
	case err == nil:
		_ = socket.Close()
		return agent.Accepting
	case errors.Is(err, syscall.EAGAIN):
		return agent.Backlogged
	}
	return agent.Unreachable
}

// awaitExit gives a daemon that has hung up a moment to be gone. The kernel closes its sockets first.
func awaitExit(ctx context.Context, pid int) {
	proc.Until(ctx, 200*time.Millisecond, func() bool {
		_, running := proc.Inspect(pid)
		return !running
	})
}

// awaitSocket gives a daemon that has only just started a moment to listen. It writes its pid file first.
func (h Home) awaitSocket(ctx context.Context, started time.Time) {
	if left := reloadTime - time.Since(started).Abs(); left > 0 {
		probe := prober{home: h}
		proc.Until(ctx, left, func() bool { return probe.Connect() != agent.Unreachable || !probe.Process().Alive })
	}
}
