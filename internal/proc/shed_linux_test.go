package proc

import (
	"slices"
	"testing"
)

func TestOnlyPagesThatTheFileStillHasAreShed(t *testing.T) {
	mapping := func(head, anonymous, swap string) string {
		return head + "\nRss: 64 kB\nAnonymous: " + anonymous + " kB\nSwap: " + swap + " kB\nVmFlags: rd mr\n"
	}
	smaps := mapping("1000-2000 r-xp 00000000 08:01 12 /bin/my program", "0", "0") +
		mapping("2000-3000 r--p 00001000 08:01 12 /bin/relocated", "8", "0") +
		mapping("3000-4000 r--p 00001000 08:01 12 /bin/swapped", "0", "8") +
		mapping("4000-5000 rw-p 00002000 08:01 12 /bin/data", "0", "0") +
		mapping("5000-6000 r--p 00000000 00:00 0", "0", "0") +
		mapping("6000-7000 r-xp 00000000 00:00 0 [vdso]", "0", "0")
	if got := cleanRanges(smaps); !slices.Equal(got, []addressRange{{0x1000, 0x2000}}) {
		t.Errorf("got %x", got)
	}
}
