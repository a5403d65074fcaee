// Flies a card from where it was to where a step puts it. The panels are complete without this:
// only a copy moves, above them.

const reducedMotion = matchMedia('(prefers-reduced-motion: reduce)');

/** Names an element, and the one that it comes from. @param {HTMLElement} made @param {string} key @param {string} [from] */
function traveller(made, key, from) {
  made.dataset.key = key;
  if (from) made.dataset.from = from;
  return made;
}

function travellers() {
  const all = selectAll('[data-key]', byId('panels'));
  return new Map(
    all.map((made) => [
      made.dataset.key,
      { made, from: made.dataset.from, pane: made.parentElement, box: made.getBoundingClientRect() },
    ]),
  );
}

/** @param {HTMLElement} made @param {DOMRect} start @param {DOMRect} end @param {number} duration */
function fly(made, start, end, duration) {
  const copy = /** @type {HTMLElement} */ (made.cloneNode(true));
  for (const part of [copy, ...selectAll('[data-points-at]', copy)]) delete part.dataset.pointsAt;
  copy.style.height = `${end.height}px`;
  byId('flights').append(copy);
  const path = [start, end].map(({ x, y, width }) => ({ translate: `${x}px ${y}px`, width: `${width}px` }));
  copy.animate(path, { duration, easing: 'ease-in-out' }).onfinish = () => copy.remove();
  made.animate({ opacity: [0, 0] }, duration);
}

/** Runs `draw`, and shows what it moved, in either direction. @param {() => void} draw @param {number} duration */
function withTravel(draw, duration) {
  fill('flights');
  if (duration === 0 || reducedMotion.matches) return draw();
  const before = travellers();
  draw();
  const after = travellers();
  const gone = [...before].filter(([key]) => !after.has(key)).map(([, old]) => old);
  for (const [key, { made, from, pane, box }] of after) {
    const same = before.get(key);
    const old =
      same ?? gone.find((it) => it.from === key) ?? (made.matches('.changed') ? before.get(from) : undefined);
    if (!old) continue;
    const [x, y] = [old.box.x - box.x, old.box.y - box.y];
    if (old.pane !== pane) fly(made, old.box, box, duration);
    else if (same && made.matches('.card') && (x || y)) {
      made.animate({ translate: [`${x}px ${y}px`, '0 0'] }, { duration, easing: 'ease-in-out' });
    }
  }
}
