package tui

// mostDrawn is how many items' rows a list remembers.
const mostDrawn = 1000

// itemList is a list whose items take any number of rows.
type itemList interface {
	count() int
	rows(item int) []line
}

// listRow is one row of a list. Rows are counted within their item, so that no item out of sight has to be drawn.
type listRow struct{ item, row int }

func (p listRow) before(other listRow) bool {
	return p.item < other.item || (p.item == other.item && p.row < other.row)
}

// viewport is a window on a list, with a cursor. It asks for the rows of no items but those near the window.
type viewport struct {
	list   itemList
	height int
	top    listRow
	cursor int
}

// walk goes some rows down or up, and no further than the first row or the end of the last.
func (v *viewport) walk(from listRow, rows int) listRow {
	p := listRow{from.item, min(from.row, v.rowCount(from.item)) + rows}
	for p.row < 0 && p.item > 0 {
		p.item--
		p.row += v.rowCount(p.item)
	}
	p.row = max(p.row, 0)
	for p.item < v.list.count()-1 && p.row >= v.rowCount(p.item) {
		p.row -= v.rowCount(p.item)
		p.item++
	}
	p.row = min(p.row, v.rowCount(p.item))
	return p
}

func (v *viewport) rowCount(item int) int { return len(v.list.rows(item)) }

func (v *viewport) clamp(item int) int { return max(min(item, v.list.count()-1), 0) }

func (v *viewport) endOf(item int) listRow { return listRow{item, v.rowCount(item)} }

// end is the top at which the last row is in sight.
func (v *viewport) end() listRow { return v.walk(v.endOf(v.clamp(v.list.count())), -v.height) }

// bottom is the last row in sight.
func (v *viewport) bottom() listRow { return v.walk(v.top, v.height-1) }

// visibleRow is one row of the window.
type visibleRow struct {
	line
	item  int
	first bool // of its item's rows in sight
	last  bool // of its item
}

func (v *viewport) visible() []visibleRow {
	var visible []visibleRow
	for p := v.top; p.item < v.list.count() && len(visible) < v.height; p = (listRow{item: p.item + 1}) {
		rows := v.list.rows(p.item)
		for i := p.row; i < len(rows) && len(visible) < v.height; i++ {
			visible = append(visible, visibleRow{line: rows[i], item: p.item, first: i == p.row, last: i == len(rows)-1})
		}
	}
	return visible
}

func (v *viewport) rewind() { v.top, v.cursor = listRow{}, 0 }

// shift moves the window by some rows, and leaves none empty below the last item while there are some above.
func (v *viewport) shift(rows int) {
	v.top = v.walk(v.top, rows)
	if end := v.end(); end.before(v.top) {
		v.top = end
	}
}

// setHeight keeps the cursor in sight.
func (v *viewport) setHeight(height int) {
	v.height = max(height, 1)
	v.top.item, v.cursor = v.clamp(v.top.item), v.clamp(v.cursor)
	v.shift(0)
	if v.cursor != v.inSight(v.cursor) {
		v.reveal()
	}
}

// inSight is the item in the window that is nearest to the given one.
func (v *viewport) inSight(item int) int { return max(min(item, v.bottom().item), v.top.item) }

// scroll moves the window, and takes the cursor along. At either end only the cursor moves.
func (v *viewport) scroll(rows int) {
	before := v.top
	v.shift(rows)
	if v.top == before {
		v.cursor += rows
	}
	v.cursor = v.inSight(v.cursor)
}

func (v *viewport) move(by int) {
	v.cursor = v.clamp(v.cursor + by)
	v.reveal()
}

// reveal moves the window as little as will show the cursor's item whole, or else its start.
func (v *viewport) reveal() {
	if top := v.walk(v.endOf(v.cursor), -v.height); v.top.before(top) {
		v.top = top
	}
	if start := (listRow{item: v.cursor}); start.before(v.top) {
		v.top = start
	}
}

// moveTo puts the cursor on an item, and that item some rows below the top of the window.
func (v *viewport) moveTo(item, above int) {
	v.cursor = v.clamp(item)
	v.top = listRow{item: v.cursor}
	v.shift(-above)
}

// rowsAbove is the inverse of moveTo. It is negative if the cursor's item starts above the window.
func (v *viewport) rowsAbove() int {
	above := -v.top.row
	for item := v.top.item; item < v.cursor; item++ {
		above += v.rowCount(item)
	}
	return above
}
