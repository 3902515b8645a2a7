package git

import (
	"context"
	"sync"
)

// fileQuestion names a committed file. A partial clone may lack offline what it would otherwise fetch.
type fileQuestion struct {
	revision, path string
	offline        bool
}

// knownFiles is what has been read in one repository while its refs had one stamp.
type knownFiles struct {
	stamp uint64
	texts map[fileQuestion]string
}

var committedFiles = struct {
	sync.Mutex
	byCommon map[string]knownFiles
}{byCommon: map[string]knownFiles{}}

// CommittedFile is Dir.File for a small file that is asked for again and again. Git runs only if a ref has changed.
func (c Checkout) CommittedFile(ctx context.Context, revision, path string) (string, error) {
	question, stamp := fileQuestion{revision, path, isOffline(ctx)}, c.RefStamp()
	committedFiles.Lock()
	known := committedFiles.byCommon[c.Common]
	if known.texts == nil || known.stamp != stamp {
		known = knownFiles{stamp, map[fileQuestion]string{}}
		committedFiles.byCommon[c.Common] = known
	}
	text, found := known.texts[question]
	committedFiles.Unlock()
	if found {
		return text, nil
	}
	text, err := Dir(c.Main()).File(ctx, revision, path)
	if err == nil {
		committedFiles.Lock()
		defer committedFiles.Unlock()
		known.texts[question] = text
	}
	return text, err
}
