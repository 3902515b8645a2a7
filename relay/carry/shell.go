package carry

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	shellToken = pattern(`(?s)#[^\n]*|<<-?|>>?[|&]?|[;&|()<\n]|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()<>'"\\])+`)
	unquoter   = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
)

// writtenBy lists the absolute paths that a shell command plainly writes, moves or removes. It expands nothing, so a
// path with a variable or a glob in it matches no file.
func writtenBy(command, dir string) []string {
	var paths []string
	for _, simple := range parseShell(command) {
		for _, path := range slices.Concat(simple.redirects, operandsWritten(simple.words)) {
			paths = append(paths, absolute(dir, path))
		}
		if len(simple.words) > 0 && (simple.words[0] == "cd" || simple.words[0] == "pushd") {
			dir = absolute(dir, simple.words[len(simple.words)-1])
		}
	}
	return paths
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func operandsWritten(words []string) []string {
	if len(words) > 0 && words[0] == "git" {
		words = words[1:]
	}
	if len(words) < 2 || slices.Contains(words, "--cached") {
		return nil
	}
	inPlace := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") })
	switch program := words[0]; {
	case program == "rm", program == "mv", program == "tee", program == "sed" && inPlace:
		return words[1:]
	case program == "cp":
		return words[len(words)-1:]
	}
	return nil
}

// simpleCommand is one program with its arguments, and the files to which its output goes.
type simpleCommand struct{ words, redirects []string }

// parseShell splits a command line, passing over comments and the bodies of here-documents.
func parseShell(script string) []simpleCommand {
	commands := []simpleCommand{{}}
	var previous, hereEnd string
	for {
		at := shellToken().FindStringIndex(script)
		if at == nil {
			return commands
		}
		token, current := script[at[0]:at[1]], &commands[len(commands)-1]
		script = script[at[1]:]
		switch {
		case strings.ContainsAny(token[:1], ";&|()\n"):
			commands = append(commands, simpleCommand{})
		case strings.ContainsAny(token[:1], "<>#"), previous == "<":
		case strings.HasPrefix(previous, "<<"):
			hereEnd = unquoter.Replace(token)
		case strings.HasPrefix(previous, ">"):
			current.redirects = append(current.redirects, unquoter.Replace(token))
		default:
			current.words = append(current.words, unquoter.Replace(token))
		}
		if token == "\n" && hereEnd != "" {
			_, script, _ = strings.Cut("\n"+script, "\n"+hereEnd+"\n")
			hereEnd = ""
		}
		previous = token
	}
}
