package branch

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"handoff-tui/internal/cache"
	"handoff-tui/internal/git"
)

const (
	statusKind = "status"
	keepStatus = 7 * 24 * time.Hour
)

// storedStatus is the last status of a worktree at rest, which our processes share through the cache. The file has a
// line of JSON and then the paths, which would take longer to decode than to stamp.
type storedStatus struct {
	checkout git.Checkout
	folder   cache.Folder
}

func (s storedStatus) file() cache.File[[]byte] {
	return cache.For[[]byte](s.folder, statusKind, s.checkout.Top)
}

// read gives the stored status if it still holds, and otherwise asks git.
func (s storedStatus) read(ctx context.Context, refs *git.Refs) (git.Status, error) {
	var known git.StampedStatus
	header, paths, _ := bytes.Cut(s.file().LoadBytes(), []byte("\n"))
	if json.Unmarshal(header, &known) == nil {
		known.Paths = string(paths)
	}
	sameHead := known.Branch == "" || refs.Tips[git.Heads+known.Branch] == known.Head
	if sameHead && known.Holds(s.checkout) {
		return known.Status, nil
	}
	now, err := s.checkout.StampedStatus(ctx)
	survivesJSON := utf8.ValidString(now.Branch + "/" + strings.Join(now.Dirty, "/"))
	if now.Paths != "" && survivesJSON {
		header, _ = json.Marshal(now)
		s.file().StoreBytes([]byte(string(header) + "\n" + now.Paths))
	}
	return now.Status, err
}

// ExpireStatuses drops what is stored of worktrees that may have gone.
func ExpireStatuses(folder cache.Folder) { folder.Expire(statusKind, keepStatus) }
