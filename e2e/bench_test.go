//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed"
)

// The benchmarks time whole processes and print Markdown tables. Each runs once, whatever b.N is.

const (
	product              = "handoff-tui"
	benchCols, benchRows = 160, 45
	runs                 = 9
)

// standinBed has the built product as its claude too.
func standinBed(b *testing.B) *testbed.Bed {
	return testbed.With(b, map[string]string{standin.Name: productPath, product: productPath})
}

// benchHandoff is the least handoff whose successor plays a scenario.
func benchHandoff(name, scenario string) string {
	return "# " + name + "\n\n## Next steps\n\nSCENARIO:" + scenario + "\n"
}

func median(n int, measure func(i int) time.Duration) time.Duration {
	samples := make([]time.Duration, n)
	for i := range samples {
		samples[i] = measure(i)
	}
	slices.Sort(samples)
	return samples[n/2]
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func timeCommand(b *testing.B, bed *testbed.Bed, n int, argv ...string) time.Duration {
	return median(n, func(int) time.Duration {
		return timed(func() {
			if r := bed.Run(bed.Repo, argv...); r.Code != 0 {
				b.Fatalf("%q exited %d: %s", argv, r.Code, r.Stderr)
			}
		})
	})
}

// firstRows is the time from starting a program to seeing a text on its screen.
func firstRows(bed *testbed.Bed, text, quit string, argv ...string) time.Duration {
	return median(runs, func(int) time.Duration {
		term := bed.Terminal(bed.Repo, benchCols, benchRows, argv...)
		term.Wait(text)
		took := time.Since(term.Started)
		time.Sleep(300 * time.Millisecond)
		term.Send(quit)
		term.Exit()
		return took
	})
}

func procFile(b *testing.B, pid int, name string) string {
	data, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	if err != nil {
		b.Fatal(err)
	}
	return string(data)
}

// cpuTime is that of a process and of the children that it has waited for.
func cpuTime(b *testing.B, pid int) time.Duration {
	const utime, tick = 11, 10 * time.Millisecond // then stime, cutime and cstime
	stat := procFile(b, pid, "stat")
	var total time.Duration
	for _, field := range strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])[utime : utime+4] {
		n, _ := strconv.Atoi(field)
		total += time.Duration(n) * tick
	}
	return total
}

// cpuShares gives each process's use of one core, in per cent, over the same stretch of time.
func cpuShares(b *testing.B, window time.Duration, pids ...int) []float64 {
	shares := make([]float64, len(pids))
	for i, pid := range pids {
		shares[i] = -cpuTime(b, pid).Seconds()
	}
	time.Sleep(window)
	for i, pid := range pids {
		shares[i] = (shares[i] + cpuTime(b, pid).Seconds()) / window.Seconds() * 100
	}
	return shares
}

func statusNumber(b *testing.B, pid int, name string) float64 {
	_, rest, _ := strings.Cut(procFile(b, pid, "status"), name+":")
	n, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	if err != nil {
		b.Fatal(err)
	}
	return n
}

func residentMB(b *testing.B, pid int) float64 { return statusNumber(b, pid, "VmRSS") * 1024 / 1e6 }

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// figures is a table with a column for each size, filled column by column.
type figures struct {
	names  []string
	values map[string][]string
}

func (f *figures) add(name string, value float64) {
	if f.values == nil {
		f.values = map[string][]string{}
	}
	if f.values[name] == nil {
		f.names = append(f.names, name)
	}
	digits := 0
	if value < 10 {
		digits = 1
	}
	if value < 1 {
		digits = 2
	}
	f.values[name] = append(f.values[name], strconv.FormatFloat(value, 'f', digits, 64))
}

func (f *figures) print(columns ...string) {
	fmt.Printf("\n| | %s |\n|---%s|\n", strings.Join(columns, " | "), strings.Repeat("|--:", len(columns)))
	for _, name := range f.names {
		fmt.Printf("| %s | %s |\n", name, strings.Join(f.values[name], " | "))
	}
}
