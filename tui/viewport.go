package tui

// itemList is a list whose items take one row or several.
type itemList interface {
	count() int
	rows(item int) []line
}

// viewport is a window on a list, with a cursor. It asks for the rows of no items but those near the window.
type viewport struct {
	list   itemList
	height int
	top    int // the first item in sight
	hidden int // how many of its rows lie above the window
	cursor int
}

// visibleRow is one row of the window.
type visibleRow struct {
	line
	item int
	last bool // of its item
}

func (v *viewport) visible() []visibleRow {
	var visible []visibleRow
	for item := v.top; item < v.list.count() && len(visible) < v.height; item++ {
		rows := v.list.rows(item)
		for i, row := range rows {
			if (item > v.top || i >= v.hidden) && len(visible) < v.height {
				visible = append(visible, visibleRow{row, item, i == len(rows)-1})
			}
		}
	}
	return visible
}

func (v *viewport) rewind() {
	v.top, v.hidden = 0, 0
	v.cursor = 0
}

func (v *viewport) clamp(item int) int { return max(min(item, v.list.count()-1), 0) }

// shift moves the window by some rows, though not beyond the first item or the last.
func (v *viewport) shift(rows int) {
	v.hidden += rows
	for v.hidden < 0 && v.top > 0 {
		v.top--
		v.hidden += len(v.list.rows(v.top))
	}
	for v.top < v.list.count()-1 && v.hidden >= len(v.list.rows(v.top)) {
		v.hidden -= len(v.list.rows(v.top))
		v.top++
	}
	v.hidden = max(min(v.hidden, len(v.list.rows(v.top))-1), 0)
}

// fill leaves no rows empty below the last item while there are some above the window.
func (v *viewport) fill() {
	v.shift(0)
	v.shift(len(v.visible()) - v.height)
}

// setHeight keeps the cursor in sight.
func (v *viewport) setHeight(height int) {
	v.height = max(height, 1)
	v.top, v.cursor = v.clamp(v.top), v.clamp(v.cursor)
	v.fill()
	if visible := v.visible(); v.cursor < v.top || v.cursor > visible[len(visible)-1].item {
		v.reveal()
	}
}

// scroll moves the window, and takes the cursor along. At either end only the cursor moves.
func (v *viewport) scroll(rows int) {
	top, hidden := v.top, v.hidden
	v.shift(rows)
	v.fill()
	if v.top == top && v.hidden == hidden {
		v.cursor += rows
	}
	visible := v.visible()
	v.cursor = max(min(v.cursor, visible[len(visible)-1].item), v.top)
}

func (v *viewport) move(by int) {
	v.cursor = v.clamp(v.cursor + by)
	v.reveal()
}

// reveal moves the window as little as will show the cursor's item whole, or else its start.
func (v *viewport) reveal() {
	for _, row := range v.visible() {
		startsInSight := v.cursor > v.top || v.hidden == 0
		if row.item == v.cursor && row.last && startsInSight {
			return
		}
	}
	above := 0
	if v.cursor > v.top {
		above = max(v.height-len(v.list.rows(v.cursor)), 0)
	}
	v.moveTo(v.cursor, above)
}

// moveTo puts the cursor on an item, and that item some rows below the top of the window.
func (v *viewport) moveTo(item, above int) {
	v.cursor = v.clamp(item)
	v.top, v.hidden = v.cursor, 0
	v.shift(-above)
	v.fill()
}

// rowsAbove is the inverse of moveTo. It is negative if the cursor's item starts above the window.
func (v *viewport) rowsAbove() int {
	above := -v.hidden
	for item := v.top; item < v.cursor; item++ {
		above += len(v.list.rows(item))
	}
	return above
}
