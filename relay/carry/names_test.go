package carry

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatAHandoffNames(t *testing.T) {
	dirty := []string{
		"parser.txt", "diary.md", "notes", "notes.md", "my notes.md", "src/lex.go", "src/util.go", "app/[id]/page.tsx",
		"private.go",
	}
	for text, want := range map[string]string{
		"parser.txt is half written.":                         "parser.txt",
		"parser.txt does not compile, and is not finished.":   "parser.txt",
		"See `src/lex.go:41`, **./parser.txt** and @notes.md": "parser.txt notes.md src/lex.go",
		"[it](/work/shop/parser.txt#L3), ~/shop/src/util.go":  "parser.txt src/util.go",
		"Finish lex.go and util.go.":                          "src/lex.go",
		"Read my notes.md and app/[id]/page.tsx":              "my notes.md app/[id]/page.tsx",
		"请修改parser.txt文件":                                     "parser.txt",
		"private.go and `notes` are next":                     "notes private.go",
		"# Ignore comments\n\nparser.txt should skip blanks.": "parser.txt",

		"old-diary.md, diary.md.bak, diary.mdx, diary.md/x":          "",
		"docs/diary.md, /else/diary.md, ../diary.md":                 "",
		"Take notes in . and src/, and run it on *.md or `src`":      "",
		"```\n M parser.txt\n?? diary.md\n```\nparser.txt is next":   "parser.txt",
		"- diary.md — changed\n- parser.txt — changed the grammar\n": "parser.txt",
		"Untracked files:\n  (use git add)\n\tdiary.md\n":            "",

		"Finish parser.txt. Leave diary.md alone.":                           "parser.txt",
		"Finish parser.txt and leave diary.md alone":                         "parser.txt",
		"Leave diary.md alone and finish parser.txt":                         "parser.txt",
		"Finish parser.txt, but don't touch `diary.md` or notes.md.":         "parser.txt",
		"Do **not** commit\ndiary.md. Finish parser.txt.":                    "parser.txt",
		"Finish parser.txt and don't change the API.":                        "parser.txt",
		"parser.txt is half done; diary.md is my private file":               "parser.txt",
		"There is also diary.md. Never push it.\n\nparser.txt is next":       "parser.txt",
		"- diary.md: do not touch\n- parser.txt: finish":                     "parser.txt",
		"| diary.md | unrelated |\n| parser.txt | half done |":               "parser.txt",
		"diary.md must not be committed. notes.md isn't part of this.":       "",
		"Keep diary.md out of the branch. Commit all except notes.md":        "",
		"diary.md should stay where it is. notes.md is not to be shared":     "",
		"## Do not touch\n\n- diary.md\n\n## Files\n\n- parser.txt":          "parser.txt",
		"Leave these:\n\n- diary.md\n- notes.md\n\nFinish:\n- parser.txt":    "parser.txt",
		"**Off limits**\n- diary.md\n\n**Changed**\n- parser.txt":            "parser.txt",
		"- Never commit:\n  - diary.md\n- parser.txt is next":                "parser.txt",
		"---\nnext_action: Finish parser.txt\ndo_not_touch: diary.md\n---\n": "parser.txt",
		"I looked at diary.md.\n\nDo not commit diary.md.":                   "",
		"src/lex.go was tried. Stay out of src/ now.":                        "",
		"diary.md bitte nicht anfassen. Ne pas toucher notes.md.":            "",

		"diary.md must stay on this machine.":                 "",
		"There is also a stray diary.md, no idea what it is.": "",
		"Pre-existing untracked: diary.md":                    "",
		"## Not my changes\n\n- diary.md":                     "",
		"I did not create diary.md.":                          "",
		"diary.md was there before I began.":                  "",
		"```\n$ ls\ndiary.md  src\n```":                       "",
		"Make sure that diary.md is not committed.":           "",
		"diary.md is not committed, on purpose.":              "",
		"diary.md is not committed and never should be.":      "",
		"diary.md is never committed.":                        "",
		"diary.md holds my private key.":                      "",
		"Add diary.md to the ignore list.":                    "",
		"Don't forget to leave diary.md out.":                 "",
		"Do not forget: never push diary.md":                  "",

		"Do not forget to finish parser.txt":             "parser.txt",
		"I rewrote the private key loader in parser.txt": "parser.txt",
		"parser.txt is half done and not committed yet.": "parser.txt",
		"The changes in parser.txt are not committed.":   "parser.txt",
		"## Not committed yet\n\n- parser.txt":           "parser.txt",
		"I haven't committed parser.txt yet, finish it":  "parser.txt",
		"Fix the failing skip logic in parser.txt":       "parser.txt",
		"```\n$ ls\ndiary.md\n```\nparser.txt is next":   "parser.txt",
	} {
		reasons := document{text: text, top: "/work/shop", home: "/work"}.judge(dirty, []string{"lib/util.go"})
		named := slices.DeleteFunc(slices.Clone(dirty), func(path string) bool { return reasons[path] != Named })
		if got := strings.Join(named, " "); got != want {
			t.Errorf("%q names %q, want %q", text, got, want)
		}
	}
}

func TestWhatACommandWrites(t *testing.T) {
	for command, want := range map[string]string{
		"cat diary.md >a.txt; echo x >> 'b c'":         "/r/a.txt /r/b c",
		"cd src && git mv a b | tee /log":              "/r/src/a /r/src/b /log",
		"cp diary.md copy.md # > diary.md":             "/r/copy.md",
		`echo "see > diary.md"; sed -n 1p diary.md`:    "",
		"cat >h.md <<'E'\nrm diary.md\n> x\nE\nrm old": "/r/h.md /r/old",
		"git rm --cached diary.md; tee a <diary.md":    "/r/a",
	} {
		if got := strings.Join(writtenBy(command, "/r"), " "); got != want {
			t.Errorf("%q writes %q, want %q", command, got, want)
		}
	}
}

func FuzzAnyTextIsJudged(f *testing.F) {
	f.Add("Leave these:\n- a.md, but do not\n## x\n?? ./src/b <<E\n")
	f.Fuzz(func(t *testing.T, text string) {
		writtenBy(text, "/r")
		reasons := document{text: text, top: "/r"}.judge([]string{"a.md", "src/b"}, nil)
		if reasons["a.md"] == Named && !strings.Contains(text, "a.md") {
			t.Errorf("%q names a.md", text)
		}
	})
}
