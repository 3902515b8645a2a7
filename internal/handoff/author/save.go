package author

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/secret"
)

const (
	runtimeDir  = ".claude/.runtime/"
	payloadDir  = ".claude/handoffs"
	stampLayout = "2006-01-02T15-04-05Z"
)

// Save checks a document, completes its front matter and stores it where its format belongs. Summary is a memory
// record's line in the index.
//
// If the findings hold a refusal, nothing is stored and path is a draft that holds the text with its tokens masked,
// to which their lines refer. After an error, a path that is not "" is also where the text is kept.
func Save(
	ctx context.Context, format handoff.Format, f Facts, text, summary string,
) (path string, found refusal.Findings, err error) {
	if !slices.Contains([]handoff.Format{handoff.Relay, handoff.Memory, handoff.Payload}, format) {
		return "", found, fmt.Errorf("cannot write the format %q: choose relay, memory or payload", format)
	}
	private, err := PrivateFolder(f.Root)
	if err != nil {
		return "", found, err
	}
	stamp := f.Now.Format(stampLayout)
	text = Compose(format, f, withoutHints(format, handoff.Decode([]byte(text))))
	h := check(format, filepath.Join(f.Root, handoff.RelayDir, stamp+".md"), text)
	if len(h.Refusals) == 0 {
		switch format {
		case handoff.Memory:
			path, err = store(f.Main).add(ctx, f, text, summary)
		case handoff.Payload:
			if err = exclude(f.Root, "/"+payloadDir+"/*Z-payload*.md"); err == nil {
				names := suffixed(filepath.Join(f.Root, payloadDir, stamp+"-payload"))
				path, err = publish(private, names, unchanging(text))
			}
		default:
			path, err = publish(private, suffixed(filepath.Join(f.Root, handoff.RelayDir, stamp)), unchanging(text))
		}
	}
	if path == "" {
		var draftErr error
		draft := unchanging(secret.MaskKeepingLines(text))
		path, draftErr = publish(private, suffixed(filepath.Join(private, "drafts", stamp)), draft)
		err = errors.Join(err, draftErr)
	}
	return path, h.Findings, err
}

// check applies the relay's rules, and asks for the sections without which the text is not of its format.
func check(format handoff.Format, path, text string) handoff.Handoff {
	h := handoff.Parse(path, []byte(text))
	h.CheckPlanFile()
	required := map[handoff.Format][]string{
		handoff.Memory:  {"Done"},
		handoff.Payload: {"Goal", "Current state", "Next steps"},
	}
	for _, heading := range required[format] {
		if h.Digest != "" && len(h.Items(heading)) == 0 {
			h.Refuse(0, "nothing is written under "+heading, "add `## "+heading+"` with one item at least")
		}
	}
	return h
}

// PrivateFolder makes the folder for our own files under a directory, where `git status` does not see it.
func PrivateFolder(dir string) (string, error) {
	private := filepath.Join(dir, handoff.PrivateDir)
	if err := exclude(dir, "**/"+runtimeDir); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(private), 0o777); err != nil {
		return "", err
	}
	return private, os.MkdirAll(private, 0o700)
}

func exclude(dir, pattern string) error {
	if checkout, ok := git.Locate(dir); ok {
		return checkout.Exclude(pattern)
	}
	return nil
}

// attempt gives a name or a text for each try at publishing, counted from 0.
type attempt func(n int) string

func unchanging(text string) attempt { return func(int) string { return text } }

func suffixed(stem string) attempt {
	return func(n int) string {
		if n == 0 {
			return stem + ".md"
		}
		return stem + "-" + strconv.Itoa(n+1) + ".md"
	}
}

// publish creates a file under the first name that is free.
func publish(scratch string, name, text attempt) (string, error) {
	const mostAttempts = 1000
	for n := range mostAttempts {
		if _, err := os.Lstat(name(n)); err == nil {
			continue
		}
		if err := create(scratch, name(n), text(n)); err == nil {
			return name(n), nil
		} else if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
	}
	return "", fmt.Errorf("every name up to %s is taken: move older files away", name(mostAttempts))
}

// create writes in a scratch folder and links the result into place, since a link, unlike a rename, never replaces.
func create(scratch, path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	folder, err := os.MkdirTemp(scratch, "writing-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file, err := os.Create(filepath.Join(folder, "text"))
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Link(file.Name(), path)
}
