package agent

import (
	"strings"
	"testing"
)

func TestAnExcerptHasTheTellingLines(t *testing.T) {
	passed := strings.Repeat("=== RUN   TestOK\n    ok_test.go:9: using port 80\n--- PASS: TestOK (0.00s)\n\n", 20)
	noise := strings.Repeat("compiling a part\n", 30)
	for name, c := range map[string]struct{ output, want string }{
		"a short output": {"one\n\ntwo\n", "one\ntwo"},
		"no known words": {noise + "x\ny\nz", "x\ny\nz"},
		"go test": {
			"ok  \tapi/a\n--- FAIL: TestBurst (0.01s)\n    limit_test.go:41: got 11, want 10\nFAIL\n" + noise,
			"--- FAIL: TestBurst (0.01s)\n    limit_test.go:41: got 11, want 10",
		},
		"go test -v": {
			passed + "=== RUN   TestBurst\n    limit_test.go:41: got 11, want 10\n--- FAIL: TestBurst (0.01s)\n" + passed,
			"    limit_test.go:41: got 11, want 10\n--- FAIL: TestBurst (0.01s)",
		},
		"go build": {
			"# api\n./a.go:3:2: undefined: limit\n./a.go:9:1: missing return\nFAIL\tapi [build failed]\n" + noise,
			"./a.go:3:2: undefined: limit\n./a.go:9:1: missing return\nFAIL    api [build failed]",
		},
		"pytest": {
			"test_a.py::test_error PASSED [ 50%]\n" + noise + ">       assert total == 10\nE       assert 11 == 10\n" +
				noise + "FAILED test_a.py::test_total\n===== 1 failed, 1 passed =====",
			"E       assert 11 == 10\nFAILED test_a.py::test_total",
		},
		"unittest": {
			"F\n======\nFAIL: test_tail (t.Batches)\n------\nTraceback (most recent call last):\n  File \"t.py\", line 7\n" +
				"    check()\nAssertionError: Lists differ\n" + noise + "FAILED (failures=1)",
			"FAIL: test_tail (t.Batches)\nAssertionError: Lists differ\nFAILED (failures=1)",
		},
		"jest": {
			"PASS a.test.js\nFAIL b.test.js\n  ● total › rounds\n    Expected: 10\n    Received: 11\n" +
				"      at Object.<anonymous> (b.test.js:4:3)\n" + noise,
			"FAIL b.test.js\n  ● total › rounds\n    Expected: 10\n    Received: 11",
		},
		"cargo test": {
			noise + "test total ... FAILED\n\nthread 'total' panicked at src/lib.rs:4:5:\nthe sum is off\n" + noise,
			"test total ... FAILED\nthread 'total' panicked at src/lib.rs:4:5:\nthe sum is off",
		},
		"a compiler's warnings": {
			strings.Repeat("a.c:1:2: warning: unused\n", 9) + "a.c:7:1: error: expected ';'\n" + noise,
			"a.c:7:1: error: expected ';'",
		},
		"one error many times": {strings.Repeat("error: no disk\n", 9) + noise, "error: no disk"},
		"a token":              {"\x1b[31mbad ghp_" + strings.Repeat("aB3", 12), "bad [masked]"},
	} {
		got := ExcerptOf(c.output)
		if shown := strings.Join(got.Lines, "\n"); shown != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, shown, c.want)
		}
	}
	if got := ExcerptOf(noise + "\n\nerror: no disk\n").Omitted; got != 30 {
		t.Errorf("%d lines are said to be omitted", got)
	}
}
