//go:build e2e && linux

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	initName  = "sandbox-init"
	testsName = "sandbox-tests"

	// Paths inside the sandbox.
	cliPath     = "/opt/claude"
	ghPath      = "/opt/gh"
	schemaPath  = "/opt/github.graphql"
	codexPath   = "/opt/codex"
	productPath = "/opt/handoff-tui"
	testsPath   = "/opt/" + testsName
	modulePath  = "/src"
)

// enterSandbox runs this binary again as the first process of new namespaces. When that one ends, the kernel ends
// every process in them.
func enterSandbox(work string, shared []string) (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	module, err := filepath.Abs("..")
	if err != nil {
		return 0, err
	}
	// The log for go test's cache lies outside the sandbox. Without it, results are never cached.
	isCacheLog := func(arg string) bool { return strings.HasPrefix(arg, "-test.testlogfile=") }
	flags := slices.DeleteFunc(slices.Clone(os.Args[1:]), isCacheLog)
	attr := &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC, Pdeathsig: unix.SIGKILL,
	}
	if os.Getuid() != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	cmd := &exec.Cmd{
		Path:        self,
		Args:        append([]string{initName}, flags...),
		Stdout:      os.Stdout,
		Stderr:      os.Stderr,
		SysProcAttr: attr,
		Env:         append(shared, "ROOT="+filepath.Join(work, "root"), "TESTS="+self, "MODULE="+module),
	}
	runtime.LockOSThread() // Pdeathsig follows the thread that forked
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, fmt.Errorf("make the sandbox, which needs root or user namespaces: %w", err)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// sandboxInit sets up the namespaces, starts the tests, and reaps orphans until the tests end.
func sandboxInit() (int, error) {
	if os.Getpid() != 1 {
		return 0, errors.New("not in a sandbox")
	}
	if err := errors.Join(changeRoot(os.Getenv("ROOT")), raiseLoopback()); err != nil {
		return 0, err
	}
	tests, err := os.StartProcess(testsPath, append([]string{testsPath}, os.Args[1:]...), &os.ProcAttr{
		Dir: modulePath + "/e2e", Env: []string{"PATH=/usr/bin:/bin"}, Files: []*os.File{os.Stdin, os.Stdout, os.Stderr},
	})
	if err != nil {
		return 0, err
	}
	for {
		var status unix.WaitStatus
		if pid, err := unix.Wait4(-1, &status, 0, nil); pid == tests.Pid {
			return status.ExitStatus(), nil
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			return 0, err
		}
	}
}

// changeRoot builds a root folder that holds only what is listed here, and moves into it.
func changeRoot(root string) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("make mounts private: %w", err)
	}
	mount := func(kind, path, options string) error {
		if err := errors.Join(os.MkdirAll(root+path, 0o755), unix.Mount(kind, root+path, kind, 0, options)); err != nil {
			return fmt.Errorf("mount %s on %s: %w", kind, path, err)
		}
		return nil
	}
	if err := mount("tmpfs", "/", "mode=755"); err != nil {
		return err
	}
	shared := map[string]string{
		cliPath:     os.Getenv("CLI"),
		codexPath:   os.Getenv("CODEX"),
		productPath: os.Getenv("PRODUCT"),
		testsPath:   os.Getenv("TESTS"),
		modulePath:  os.Getenv("MODULE"),
		schemaPath:  os.Getenv("SCHEMA"),
	}
	if _, err := os.Stat(os.Getenv("GH")); err == nil { // otherwise only the tests that need it fail
		shared[ghPath] = os.Getenv("GH")
	}
	for path := range strings.FieldsSeq(`/usr /bin /sbin /lib /lib64 /etc/alternatives /etc/ld.so.cache
		/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty`) {
		if _, err := os.Stat(path); err == nil {
			shared[path] = path
		}
	}
	var err error
	for inside, outside := range shared {
		err = errors.Join(err, share(outside, root+inside))
	}
	err = errors.Join(
		err,
		mount("tmpfs", "/usr/local", ""), // where a claude or a codex of the machine's would be
		mount("tmpfs", "/tmp", "mode=1777"),
		mount("proc", "/proc", ""),
		mount("devpts", "/dev/pts", "newinstance,ptmxmode=666"),
		os.WriteFile(root+"/etc/passwd", []byte("dev:x:0:0::/tmp:/bin/sh\n"), 0o644),
		os.WriteFile(root+"/etc/hosts", []byte("127.0.0.1 localhost\n"), 0o644),
	)
	devices := map[string]string{
		"ptmx":   "pts/ptmx",
		"fd":     "/proc/self/fd",
		"stdin":  "fd/0",
		"stdout": "fd/1",
		"stderr": "fd/2",
	}
	for name, target := range devices {
		err = errors.Join(err, os.Symlink(target, root+"/dev/"+name))
	}
	if err = errors.Join(err, os.Chdir(root)); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("change the root: %w", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}

// share shows a file or a folder at another path, read-only.
func share(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else {
		err = errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, nil, 0o644))
	}
	var fs unix.Statfs_t
	err = errors.Join(err, unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, ""), unix.Statfs(target, &fs))
	if err == nil {
		// In a user namespace a remount has to repeat the restrictions that the mount already has.
		kept := uintptr(fs.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
		err = unix.Mount("", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|kept, "")
	}
	if err != nil {
		return fmt.Errorf("share %s: %w", source, err)
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}

// endStrays kills the processes that a bed started. The real CLI keeps spare workers and shells that none of its files
// name, and they would weigh on the tests that follow.
func endStrays(home string) {
	for _, pid := range processesOf(home) {
		_ = unix.Kill(pid, unix.SIGKILL)
	}
}

// processesOf lists the processes that a bed started, known by its home in their environment.
func processesOf(home string) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		env, _ := os.ReadFile("/proc/" + entry.Name() + "/environ")
		if pid, err := strconv.Atoi(entry.Name()); err == nil && bytes.Contains(env, []byte("HOME="+home+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func TestSandboxIsClosed(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Errorf("the network interface %s is up", i.Name)
		}
	}
	for _, path := range []string{"/root", "/home", "/run", "/usr/local/bin"} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is visible", path)
		}
	}
	if first, _ := os.ReadFile("/proc/1/cmdline"); !bytes.HasPrefix(first, []byte(initName)) {
		t.Errorf("the first process is %q", first)
	}
}
