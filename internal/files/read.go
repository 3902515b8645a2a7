package files

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Read is os.ReadFile for the small files of which there are thousands. It makes four system calls in place of ten.
func Read(path string) ([]byte, error) {
	fd, err := uninterrupted(func() (int, error) { return unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0) })
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	defer func() { _ = unix.Close(fd) }()
	var data []byte
	var buffer [4096]byte
	for {
		n, err := uninterrupted(func() (int, error) { return unix.Read(fd, buffer[:]) })
		if err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
		if n == 0 {
			return data, nil
		}
		data = append(data, buffer[:n]...)
	}
}

func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
