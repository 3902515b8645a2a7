package monitor

import (
	"encoding/binary"
	"hash/crc32"

	"handoff-tui/internal/filestamp"
)

// The index is stored as words, since JSON would take longer to decode than the index saves. Each entry is a header,
// its links and labels, and its name and id. A checksum comes last.
const (
	headerWords = 10
	wordSize    = 8
)

func encodeEntries(entries []*indexEntry) (data []byte) {
	for _, e := range entries {
		header := [headerWords]uint64{
			uint64(len(e.links)), uint64(len(e.labels)), uint64(len(e.name)), uint64(len(e.id)),
			e.source, e.stamp.Inode, uint64(e.stamp.Size), uint64(e.stamp.Modified),
			e.worker, uint64(e.standing),
		}
		for _, words := range [][]uint64{header[:], e.links, e.labels} {
			for _, word := range words {
				data = binary.LittleEndian.AppendUint64(data, word)
			}
		}
		data = append(append(data, e.name...), e.id...)
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

// decodeEntries gives none for a file that is damaged.
func decodeEntries(data []byte) (entries []*indexEntry) {
	end := len(data) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	all := make([]uint64, 0, end/wordSize) // of links and labels
	word := func() (w uint64) {
		w, data = binary.LittleEndian.Uint64(data), data[wordSize:]
		return w
	}
	words := func(n uint64) []uint64 {
		for range n {
			all = append(all, word())
		}
		return all[len(all)-int(n) : len(all) : len(all)]
	}
	text := func(n uint64) (s string) {
		s, data = string(data[:n]), data[n:]
		return s
	}
	for len(data) > crc32.Size {
		var h [headerWords]uint64
		for i := range h {
			h[i] = word()
		}
		e := &indexEntry{links: words(h[0]), labels: words(h[1]), worker: h[8], standing: standing(h[9])}
		e.name = text(h[2])
		e.id = text(h[3])
		e.source, e.stamp = h[4], filestamp.Stamp{Inode: h[5], Size: int64(h[6]), Modified: int64(h[7])}
		entries = append(entries, e)
	}
	return entries
}
