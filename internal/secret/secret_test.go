package secret

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

var madeUp = strings.Repeat("aB3", 12)

// samples have their credential between « and ».
var samples = []string{
	"GH_TOKEN=«ghp_" + madeUp + "» python3 release.py",
	"\x1b[32m«ghp_" + madeUp + "»\x1b[0m",
	`{"out":"one\n«github_pat_` + madeUp + `»"}`,
	"use «sk-ant-api03-" + madeUp + "».",
	"«sk-" + madeUp + "» and «AKIA" + strings.Repeat("Q7", 8) + "»",
	"cookie «eyJ" + madeUp + ".eyJ" + madeUp + "." + madeUp + "» expired",
	"AWS_SECRET_ACCESS_KEY=«aB3/" + madeUp + "+x=» make",
	`{"password": "«hunter2!hunter2»", "user": "dev"}`,
	"**API key:** `«" + madeUp + "»`",
	"login --token «" + madeUp + "» --verbose",
	"curl -H 'Authorization: Bearer «" + madeUp + "»' localhost",
	"Authorization: Basic «" + madeUp + "==»",
	"postgres://app:«p@ssword»@localhost/db",
	"http://localhost/?access_token=«" + madeUp + "»&page=2",
	"-----BEGIN RSA PRIVATE KEY-----«\n" + madeUp + "\nab==\n»-----END RSA PRIVATE KEY-----\nnext",
	"-----BEGIN PRIVATE KEY-----«\n" + madeUp + "»\nand so on",
	"curl -s \\\n  -u admin:«hunter» localhost",
	"`curl --user='admin:«two words»' localhost`, curl -uadmin:«hunter» -b '«id=1; a=2»'",
	"/usr/bin/mysql -u root -p«hunter» shop; mysqldump -p'«a b»' --password=«hunter»",
	"sshpass -p «hunter» ssh host\ndocker login -u dev -p «hunter»\nredis-cli -a «hunter» ping",
	"post to https://hooks." + "slack.com/services/«T000/B000/" + madeUp + "».",
	"(https://discord." + "com/api/webhooks/«123/" + madeUp + "»)",
	"Cookie: «theme=dark; session=" + madeUp + "»\nnext",
	`curl -H "cookie: «id=` + madeUp + `==»" localhost`,
	`Set-Cookie: «id="` + madeUp + `"; Path=/» and so on`,
	"| token | «" + madeUp + "» |\n| **API key** | `«hunter2!hunter2»` | staging |",
	"| Password | Commit |\n|---|---|\n| «hunter2hunter2» | 1522421e18a2 |",
}

func TestMasksEachKind(t *testing.T) {
	for _, sample := range samples {
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllLiteralString(sample, Placeholder)
		got := Mask(strings.NewReplacer("«", "", "»", "").Replace(sample))
		if got != want || Mask(got) != got {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestACutTokenDoesNotLeakItsStart(t *testing.T) {
	for _, before := range []string{"run ghp_", "run sk-", "X_TOKEN=", "Bearer ", "postgres://app:"} {
		for n := 1; n < len(madeUp); n++ {
			if got := Mask(before + madeUp[:n] + "…"); !strings.HasSuffix(got, Placeholder+"…") {
				t.Errorf("got %q", got)
			}
		}
	}
}

func TestLeavesOrdinaryText(t *testing.T) {
	for _, text := range []string{
		"", "branch sk-1234-fix-the-login-page", "commit 1522421e18a2e7d2c40e7360818c28b327d1522421",
		"token: $GITHUB_TOKEN_V2", "password = readPassword2(stdin)", "SSH_KEY=~/.ssh/id_ed25519", "token: 2027-01-04",
		"postgres://app:${PASSWORD}@localhost", "http://localhost:8080/a@b", "npm_config_registry_timeout",
		"the token expires in 3600 seconds", "max_tokens: 100000000000", "task-1234-highs_and_lows",
		"docker run -u 1000:1000 -p8080:80 app", "mysql -p shop && mkdir -pv out", "curl -u $USER:$PASS -b jar.txt",
		"curl --user-agent a:b -u admin", "mysql -p$PASS --port=3306", "Cookie: id=$SESSION", "the cookie: it expires",
		"https://hooks.slack.com/services/", "| token | needs OAuth2 |", "| stop logging the token | 1522421e18a2 |",
	} {
		if got := Mask(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLines(t *testing.T) {
	key := "ghp_" + madeUp
	if got := Lines("a\n"+key+" "+key+"\n\n"+key+"\n"+key, 2); !slices.Equal(got, []int{2, 4}) {
		t.Errorf("got %v", got)
	}
}

func FuzzMask(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if key := "ghp_" + madeUp; strings.Contains(Mask(text+" "+key), key) {
			t.Errorf("a key survives after %q", text)
		}
	})
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat("The parser in internal/handoff/parse.go drops a token: see TestParse, line 41.\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}
