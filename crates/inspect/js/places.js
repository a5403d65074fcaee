// Gives each box of the heap one place for its whole life, so that nothing moves between steps.

/** In rows from the top. @typedef {{ box: Box, column: number, top: number }} Place */

const ROWS_BETWEEN_BOXES = 0.7;
const MOST_OBJECTS_PLACED = 200;
const MOST_SUSPENSIONS_PLACED = 24;

/** The first gap that is tall enough. @param {Place[]} column From the top. @param {number} rows */
function firstGap(column, rows) {
  let [top, index] = [0, 0];
  for (; index < column.length && column[index].top < top + rows + ROWS_BETWEEN_BOXES - 0.01; index++) {
    top = column[index].top + column[index].box.rows + ROWS_BETWEEN_BOXES;
  }
  return { top, index };
}

/**
 * A box goes to the right of the one that first pointed at it, and one with no arrow to it out of the
 * arrows' way. If it would be out of view there, it goes wherever there is room.
 * @param {Run} run @param {number} columnCount @param {number} rowsInView
 */
function placeBoxes(run, columnCount, rowsInView) {
  /** @type {Map<Box, Place>} */
  const places = new Map();
  /** @type {Place[][]} */
  let columns = Array.from({ length: columnCount }, () => []);
  const objects = [...run.objects.values()].filter((object) => object.isBoxed);
  let lowest = 0;
  for (const box of [...objects, ...run.suspensions].sort((a, b) => a.from - b.from)) {
    columns = columns.map((column) => column.filter((place) => place.box.to >= box.from));
    const isFrame = 'frame' in box;
    let alike = 0;
    for (const column of columns)
      for (const place of column) alike += Number('frame' in place.box === isFrame);
    if (alike >= (isFrame ? MOST_SUSPENSIONS_PLACED : MOST_OBJECTS_PLACED)) continue;

    const parent = box.parent && places.get(box.parent);
    const wanted = box.isAside ? columnCount - 1 : Math.min(parent ? parent.column + 1 : 0, columnCount - 1);
    const gaps = columns.map((_, offset) => {
      const column = (wanted + offset) % columnCount;
      return { column, ...firstGap(columns[column], box.rows) };
    });
    const { column, top, index } =
      gaps.find((gap) => gap.top + box.rows <= rowsInView) ?? gaps.reduce((a, b) => (b.top < a.top ? b : a));
    const place = { box, column, top };
    columns[column].splice(index, 0, place);
    places.set(box, place);
    lowest = Math.max(lowest, top + box.rows);
  }
  // The stack grows from the bottom, so a small heap sits low, where its arrows are short.
  const slack = Math.max(0, rowsInView - lowest);
  for (const place of places.values()) place.top += slack;
  return places;
}
