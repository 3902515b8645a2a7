package secret

import (
	"slices"
	"strings"
)

// longestCommand bounds how far before a flag its program is looked for.
const longestCommand = 1000

// credentialFlag is a flag that takes a credential only with certain programs: `mkdir -p` and `docker -u` take none.
type credentialFlag struct {
	programs []string
	flags    []string
	joined   bool // the value has to follow without a space
	login    bool // the value is user:password
	cookies  bool // the value is name=value, or else the name of a file
}

var credentialFlags = []credentialFlag{
	{programs: []string{"curl"}, flags: []string{"-u", "-U", "-su", "--user", "--proxy-user"}, login: true},
	{programs: []string{"curl"}, flags: []string{"-b", "--cookie"}, cookies: true},
	{programs: []string{"http", "https", "xh"}, flags: []string{"-a", "--auth"}, login: true},
	{
		programs: []string{"mysql", "mysqldump", "mysqladmin", "mysqlimport", "mariadb", "mariadb-dump"},
		flags:    []string{"-p", "--password="},
		joined:   true,
	},
	{programs: []string{"sshpass", "mongo", "mongosh", "mongodump", "login"}, flags: []string{"-p"}},
	{programs: []string{"redis-cli"}, flags: []string{"-a"}},
}

// commandArgument finds the credential in `curl -u user:password`, `mysql -pPASSWORD` and their like.
func commandArgument(text string, word span) (span, bool) {
	if text[word.start] != '-' {
		return span{}, false
	}
	for _, kind := range credentialFlags {
		for _, flag := range kind.flags {
			if strings.HasPrefix(text[word.start:], flag) && followsProgram(text[:word.start], kind.programs) {
				if found, ok := kind.credential(text, flag, word.start+len(flag)); ok {
					return found, true
				}
			}
		}
	}
	return span{}, false
}

// credential reads the value of a flag that ends at an offset.
func (kind credentialFlag) credential(text, flag string, end int) (span, bool) {
	start := end
	if !kind.joined {
		start = skip(text, end, func(b byte) bool { return b == ' ' || b == '=' })
	}
	isLongerFlag := start == end && strings.HasPrefix(flag, "--") && !kind.joined
	value := argumentAt(text, start)
	if kind.login {
		user, _, _ := strings.Cut(text[value.start:value.end], ":")
		value.start += len(user) + 1
	}
	if isLongerFlag || value.start >= value.end {
		return span{}, false
	}
	letters := text[value.start:value.end]
	isJar := kind.cookies && !strings.Contains(letters, "=")
	return value, !isJar && !isStandIn(letters) && letters[0] != '-'
}

// argumentAt is the shell word that starts at an offset, without its quotes.
func argumentAt(text string, start int) span {
	text = text[:min(len(text), start+longestValue)]
	if start < len(text) && isQuote(text[start]) {
		quote := text[start]
		return span{start + 1, skip(text, start+1, func(b byte) bool { return b != quote && b != '\n' })}
	}
	return span{start, skip(text, start, func(b byte) bool { return isVisible(b) && !isQuote(b) && b != '`' })}
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// followsProgram reports whether a text ends inside a command that runs one of the programs.
func followsProgram(before string, programs []string) bool {
	if !strings.HasSuffix(before, " ") && !strings.HasSuffix(before, "\t") {
		return false
	}
	command := strings.ReplaceAll(before[max(len(before)-longestCommand, 0):], "\\\n", " ")
	for _, boundary := range []string{"\n", "&&", " | "} {
		if at := strings.LastIndex(command, boundary); at >= 0 {
			command = command[at:]
		}
	}
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n/`\"'(;", r) })
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(programs, word) })
}
