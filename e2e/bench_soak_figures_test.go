//go:build e2e && linux

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// measure prints a table with six columns, and fails if the veteran has grown since the second of them. Each figure of
// the veteran is the least of its period, which leaves out what an action holds for a moment.
func (s *soak) measure(veteran int) {
	const periods, memorySlackMB, threadSlack, descriptorSlack = 6, 8, 6, 6
	var table figures
	var columns []string
	var usages []usage
	for period := range periods {
		end := *soakFor * time.Duration(period+1) / periods
		least := s.leastUsage(veteran, s.began.Add(end))
		columns, usages = append(columns, end.Round(time.Second).String()), append(usages, least)
		sessions := s.sessions()
		hops := slices.DeleteFunc(slices.Clone(sessions), func(session soakSession) bool { return session.hop == 1 })
		table.addCount("sessions launched", len(sessions))
		table.addCount("of those by a hop", len(hops))
		table.addCount("jobs finished", s.total("jobs finished"))
		table.addCount("pull requests merged", len(s.mergedPulls()))
		table.addCount("kills", s.total("kills"))
		table.add("resident memory, MB", least.memoryMB)
		table.add("of that not the binary's pages, MB", least.ownMB)
		table.addCount("threads", least.threads)
		table.addCount("file descriptors", least.descriptors)
	}
	table.print(columns...)
	warm, last := usages[1], usages[periods-1].lesser(usages[periods-2]) // it may be suspended throughout one
	if last.ownMB > warm.ownMB+memorySlackMB || last.threads > warm.threads+threadSlack ||
		last.descriptors > warm.descriptors+descriptorSlack {
		s.fail("", "the dashboard has grown from %+v to %+v", warm, last)
	}
}

type usage struct {
	memoryMB, ownMB      float64
	threads, descriptors int
}

func (u usage) lesser(other usage) usage {
	return usage{
		min(u.memoryMB, other.memoryMB), min(u.ownMB, other.ownMB),
		min(u.threads, other.threads), min(u.descriptors, other.descriptors),
	}
}

func (s *soak) usageOf(pid int) usage {
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)) // the next line fails if the process has gone
	ownMB := statusNumber(s.b, pid, "RssAnon") * 1024 / 1e6
	return usage{residentMB(s.b, pid), ownMB, int(statusNumber(s.b, pid, "Threads")), len(files)}
}

func (s *soak) leastUsage(pid int, until time.Time) usage {
	least := s.usageOf(pid)
	for time.Now().Before(until) {
		time.Sleep(time.Second)
		least = least.lesser(s.usageOf(pid))
	}
	return least
}

func (f *figures) addCount(name string, n int) {
	f.add(name, 0)
	f.values[name][len(f.values[name])-1] = strconv.Itoa(n)
}

func (s *soak) printCounts() {
	var counts []string
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		counts = append(counts, fmt.Sprint(what, ": ", s.counts[what]))
	}
	fmt.Printf("\n%s\n", strings.Join(counts, "; "))
}
