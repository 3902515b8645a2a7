package progress

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var alternatives = regexp.MustCompile(`\{[^{}/]*\}`)

// unchanged lists the paths in an agent's report that stand for none of the changed files. A bare word is as likely
// prose, or a status letter of git's, and is passed over.
func unchanged(claimed, changed []string) []string {
	return slices.DeleteFunc(slices.Clone(claimed), func(claim string) bool {
		bareWord := !strings.ContainsAny(claim, "./")
		return bareWord || slices.ContainsFunc(changed, func(file string) bool { return names(claim, file) })
	})
}

// names reports whether a claim can mean a file. Agents write paths from any folder, and also folders and globs.
func names(claim, file string) bool {
	claim, _, _ = strings.Cut(claim, ":") // a line number
	claim, _, _ = strings.Cut(claim, "**")
	claim = path.Clean("/" + claim)
	if strings.HasSuffix(claim, "/"+file) || strings.Contains("/"+file+"/", strings.TrimSuffix(claim, "/")+"/") {
		return true
	}
	parts := strings.Split(file, "/")
	tail := parts[max(len(parts)-strings.Count(claim, "/"), 0):]
	matches, _ := path.Match(alternatives.ReplaceAllString(claim, "*"), "/"+strings.Join(tail, "/"))
	return matches
}
