package codex

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

func TestOnlyAPlainlyQuotedScriptLosesItsShell(t *testing.T) {
	for line, want := range map[string]string{
		`/bin/bash -c "git commit -m 'Add a'"`: `git commit -m 'Add a'`,
		`/usr/bin/zsh -lc 'echo "$HOME"'`:      `echo "$HOME"`,
		`/bin/bash -c 'true' 'rm -rf x'`:       "",
		`/bin/bash -c "echo \"a\""`:            "",
		`/tmp/bin/bash -c 'true'`:              "",
		`bash -c 'true'`:                       "",
		`/bin/bash -c '`:                       "",
	} {
		if want == "" {
			want = line
		}
		if got := unwrap(line); got != want {
			t.Errorf("%s shows as %s", line, got)
		}
	}
}

func TestACommandIsShownWholeAndApprovedOnlyIfOnceIsOnOffer(t *testing.T) {
	for _, c := range []struct {
		params string
		kind   agent.RequestKind
		shows  string
		grants int
	}{
		{`{"command": "make\u001b[2K", "cwd": "/srv"}`, agent.Permission, "make\\x1b[2K\nin: /srv", 0},
		{
			`{"command": "make", "availableDecisions": ["accept", "acceptForSession", {"new": 1}]}`,
			agent.Permission, "make", 1,
		},
		{`{"command": "make", "additionalPermissions": {"network": true}}`, agent.Permission, "network: true", 0},
		{`{"networkApprovalContext": {"host": "db"}}`, agent.Permission, "host: db", 0},
		{`{"command": "make", "availableDecisions": ["acceptForSession", "cancel"]}`, agent.Dialog, "make", 1},
		{`{"command": "make", "kind": "new"}`, agent.Dialog, "make", 0},
		{`{}`, agent.Dialog, "", 0},
	} {
		var q request
		q.askCommand(gjson.Parse(c.params), "/srv/shop")
		if q.Kind != c.kind || !strings.Contains(q.Text, c.shows) || len(q.Grants) != c.grants {
			t.Errorf("%s gives %+v", c.params, q.Request)
		}
	}
}

func TestAnEditNamesEveryFileAndNeverGrantsAFolder(t *testing.T) {
	changes := []change{
		{path: "/srv/a", kind: "update", movedTo: "/etc/b", text: "@@ -1 +1 @@\n-x\n+y\n"},
		{path: "/srv/c", kind: "delete", text: "z"},
	}
	var q request
	q.askEdit(gjson.Parse(`{"grantRoot": null}`), changes, "/srv")
	const want = "Edit a → /etc/b, c\n\nEdit a → /etc/b\n@@ -1 +1 @@\n-x\n+y\nDelete c\n-z"
	if q.Kind != agent.Permission || q.Text != want {
		t.Errorf("it asks %+v", q.Request)
	}
	q.askEdit(gjson.Parse(`{"grantRoot": "/etc"}`), changes, "/srv")
	if q.Kind != agent.Dialog {
		t.Errorf("with a folder it asks %+v", q.Request)
	}
}

func TestOnlyAFormWithoutFieldsIsAnApprovalOfAnMCPCall(t *testing.T) {
	const call = `"serverName": "db", "_meta": {"codex_approval_kind": "mcp_tool_call", "tool_name": "query",
		"tool_params": {"sql": "drop\u001b[2K"}, "persist": ["session", "for a while"]}`
	var q request
	q.askForServer(gjson.Parse(`{"mode": "form", ` + call + `}`))
	if q.Kind != agent.Permission || q.Text != "Call db.query\n\nsql: drop\\x1b[2K" || len(q.Grants) != 1 {
		t.Errorf("it asks %+v", q.Request)
	}
	for _, params := range []string{
		`{"mode": "form", "requestedSchema": {"properties": {"password": {}}}, ` + call + `}`,
		`{"mode": "url", ` + call + `}`,
		`{"mode": "form", "serverName": "db", "message": "Go on?"}`,
	} {
		var form request
		if form.askForServer(gjson.Parse(params)); form.Kind != agent.Dialog {
			t.Errorf("%s gives %+v", params, form.Request)
		}
	}
}
