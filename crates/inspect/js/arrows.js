// The arrows from variables and properties to the boxes of the heap. They follow what is on screen.

/** @param {number} y @param {DOMRect} pane */
const isWithin = (y, pane) => y >= pane.top && y <= pane.bottom;

/**
 * A dot, a curve and a head. An arrow to the right starts at its value. Any other leaves by the left
 * of its row, where it does not tangle with those.
 * @param {DOMRect} row @param {DOMRect} box @param {number} rem
 */
function arrowPaths(row, box, rem) {
  const [isForwards, isBackwards] = [box.left > row.right, box.right < row.left];
  const [x, y] = [isForwards ? row.right - 0.65 * rem : row.left, row.top + row.height / 2];
  const [tip, side] = isBackwards ? [box.right, 1] : [box.left, -1];
  const [endX, endY] = [tip + side * 0.55 * rem, box.top + row.height / 2];
  const bow =
    isForwards || isBackwards
      ? Math.abs(endX - x) * 0.6
      : Math.min(1.5 * rem, 0.7 * rem + Math.abs(endY - y) / 12);
  const curve = `M${x} ${y}C${x + (isForwards ? bow : -bow)} ${y} ${endX + side * bow} ${endY} ${endX} ${endY}`;
  return [
    shape('circle', { cx: x, cy: y, r: 0.22 * rem }),
    shape('path', { class: 'line', d: curve }),
    shape('path', { d: `M${tip} ${endY}L${endX} ${endY - 0.3 * rem}v${0.6 * rem}z` }),
  ];
}

function drawArrows() {
  const rem = remSize();
  const origin = byId('arrows').getBoundingClientRect();
  /** @param {Element} part */
  function boundsOf(part) {
    const { x, y, width, height } = part.getBoundingClientRect();
    return new DOMRect(x - origin.x, y - origin.y, width, height);
  }
  const [stack, heap] = [boundsOf(byId('stack')), boundsOf(byId('heap'))];
  const boxes = new Map(selectAll('[data-object]').map((box) => [box.dataset.object, box]));
  const arrows = selectAll('[data-points-at]', byId('panels')).flatMap((pointer) => {
    const target = boxes.get(pointer.dataset.pointsAt);
    if (!target) return [];
    const [row, box] = [boundsOf(pointer.parentElement ?? pointer), boundsOf(target)];
    const startsInView = isWithin(row.top + row.height / 2, pointer.closest('#stack') ? stack : heap);
    if (!startsInView || !isWithin(box.top + row.height / 2, heap)) return [];
    const state = pointer.closest('.unreached, .swept')
      ? 'faint'
      : pointer.closest('.row.changed')
        ? 'fresh'
        : '';
    return [
      shape('g', { class: state, 'data-to': target.dataset.object ?? '' }, ...arrowPaths(row, box, rem)),
    ];
  });
  fill('arrows', ...arrows);
}
