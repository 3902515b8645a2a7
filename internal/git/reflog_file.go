package git

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/internal/files"
)

// branchLogs is readLogs for refs whose tips are known. Git takes long over many logs, so it is asked only about those
// that are not in a plain file which ends at the tip. Present holds for some of the commits that the repository has.
func (c Checkout) branchLogs(
	ctx context.Context,
	tips map[string]string,
	present func(id string) bool,
) (map[string]branchLog, error) {
	logs, doubted := make(map[string]branchLog, len(tips)), map[string]bool{}
	var others []string
	for ref, tip := range tips {
		log := c.logFile(ref)
		if len(log) == 0 || log[0].commit != tip {
			others = append(others, ref)
			continue
		}
		logs[ref] = log
		for _, entry := range log {
			if !present(entry.commit) {
				doubted[entry.commit] = true
			}
		}
	}
	dir := Dir(c.Main())
	missing := dir.missing(ctx, doubted)
	for ref, log := range logs {
		logs[ref] = slices.DeleteFunc(log, func(e logEntry) bool { return missing[e.commit] }) // as git does
	}
	fromGit, err := dir.readLogs(ctx, others...)
	maps.Copy(logs, fromGit)
	return logs, err
}

// logFile gives nothing unless the ref's log is a file in which every line has the usual form.
func (c Checkout) logFile(ref string) branchLog {
	if strings.Contains(ref, "..") {
		return nil
	}
	data, _ := files.Read(filepath.Join(c.Common, "logs", ref))
	var log branchLog
	for line := range strings.Lines(string(data)) {
		entry, ok := parseLogLine(line)
		if !ok {
			return nil
		}
		log = append(log, entry)
	}
	slices.Reverse(log)
	return log
}

// parseLogLine reads "OLD NEW NAME <MAIL> SECONDS ZONE", which a tab and the action may follow.
func parseLogLine(line string) (entry logEntry, ok bool) {
	line, whole := strings.CutSuffix(line, "\n")
	old, line, _ := strings.Cut(line, " ")
	entry.commit, line, _ = strings.Cut(line, " ")
	_, line, _ = strings.Cut(line, "> ")
	date, action, _ := strings.Cut(line, "\t")
	seconds, zone, _ := strings.Cut(date, " ")
	entry.action = action
	entry.seconds, _ = strconv.ParseInt(seconds, 10, 64)
	hasIDs := isID(old) && isID(entry.commit) && len(old) == len(entry.commit)
	return entry, whole && hasIDs && entry.seconds > 0 && len(zone) == len("+0000")
}

// isID reports whether a word is the full name of an object, by either hash function.
func isID(word string) bool {
	return (len(word) == 40 || len(word) == 64) && strings.Trim(word, "0123456789abcdef") == ""
}
