package git

import (
	"context"
	"path/filepath"
	"strings"
	"sync"

	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
)

// layout is how a repository lies on the disk.
type layout struct {
	bare   bool
	main   string          // the main checkout, or the folder that stands for a bare repository; "" if not known
	config filestamp.Stamp // of the config that git was asked under
}

// layouts remembers each repository's layout, by its common folder.
var layouts = struct {
	sync.RWMutex
	byCommon map[string]layout
}{byCommon: map[string]layout{}}

func knownLayout(common string) layout {
	layouts.RLock()
	defer layouts.RUnlock()
	return layouts.byCommon[common]
}

// learnLayout brings what is known of a checkout's repository up to date.
func learnLayout(c Checkout) layout {
	l := knownLayout(c.Common)
	if config := filestamp.Of(filepath.Join(c.Common, "config")); config != l.config {
		before := l
		l = askLayout(c.Common)
		l.config = config
		if l.main == "" && leadsTo(before.main, c.Common) {
			l.main = before.main
		}
	}
	c.Bare = l.bare
	if c.isMain() {
		l.main = c.Top
	} else if l.main == "" {
		l.main = searchMain(c)
	}
	layouts.Lock()
	defer layouts.Unlock()
	layouts.byCommon[c.Common] = l
	return l
}

// askLayout asks git, unless the config has none of the settings that move or remove the main checkout.
func askLayout(common string) layout {
	if plainConfig(common) {
		return layout{}
	}
	// The second question fails where git knows of no main checkout, which is an answer too.
	out, _ := Dir(common).Read(context.Background(), "rev-parse", "--is-bare-repository", "--show-toplevel")
	bare, top, _ := strings.Cut(out, "\n")
	return layout{bare: bare == "true", main: files.Resolve(top)}
}

func plainConfig(common string) bool {
	config, _ := files.Read(filepath.Join(common, "config"))
	for line := range strings.Lines(strings.ToLower(string(config))) {
		line = strings.TrimSpace(line)
		mayBeBare := strings.HasPrefix(line, "bare") && line != "bare = false"
		includes := strings.HasPrefix(line, "[include") && !strings.HasPrefix(line, `[includeif "`+ownCondition)
		if mayBeBare || includes || strings.HasPrefix(line, "worktree") {
			return false
		}
	}
	return true
}

// searchMain looks for the folder whose .git leads to the repository: above this worktree, and around the repository.
func searchMain(c Checkout) string {
	if !c.Bare {
		for dir := range files.Ancestors(c.Top) {
			if leadsTo(dir, c.Common) {
				return dir
			}
		}
	}
	if around := filepath.Dir(c.Common); leadsTo(around, c.Common) {
		return around
	}
	return ""
}

func leadsTo(top, common string) bool {
	if top == "" {
		return false
	}
	c, ok := checkoutAt(top)
	return ok && c.GitDir == common
}

// Shallow reports whether the repository lacks the older part of its history.
func (c Checkout) Shallow() bool { return exists(c.Common, "shallow") }
