// The heap: objects, and the frames of suspended functions, as boxes.

/** In `rem`. The style sheet's `--row` is the same. */
const ROW_HEIGHT = 1.45;
const NARROWEST_COLUMN = 12;

/** The browser may skip a box below these until it is scrolled to, which keeps a full heap quick. */
const ROWS_ALWAYS_LAID_OUT = 40;

/** @type {{ run: Run, size: string, places: Map<Box, Place> } | undefined} */
let heapLayout;

/** @param {Run} run */
function layOutHeap(run) {
  const { width, height } = byId('heap').getBoundingClientRect();
  const columns = Math.max(1, Math.floor(width / remSize() / NARROWEST_COLUMN));
  const rows = Math.floor((height / remSize() - 0.8) / ROW_HEIGHT);
  const size = `${columns} ${rows}`;
  if (heapLayout?.run !== run || heapLayout.size !== size) {
    heapLayout = { run, size, places: placeBoxes(run, columns, rows) };
    byId('heap').style.setProperty('--columns', String(columns));
  }
  return heapLayout.places;
}

/** @param {Moment} moment @param {HeapObject} object @param {boolean} isReached */
function objectElement({ run, number }, object, isReached) {
  const record = /** @type {RecordOf<'object'>} */ (versionAt(object.versions, number));
  const label = record.kind === 'function' ? `ƒ ${record.label}` : record.label;
  const isSwept = object.to === number;
  const tag = element('span', 'tag', isSwept ? `#${object.id} freed` : `#${object.id}`);
  const title = element('div', 'title', element('b', '', label), tag);
  title.title = isReached ? label : `${label}: nothing in view refers to it`;
  const before = versionAt(object.versions, number - 1) ?? record;
  const made = element('div', 'object', title, ...rowElements(run, objectRows(record), before.entries));
  made.dataset.object = String(object.id);
  made.classList.toggle('changed', object.from === number);
  made.classList.toggle('unreached', !isReached && !isSwept);
  made.classList.toggle('swept', isSwept);
  return made;
}

/** @param {Moment} moment @param {Suspension} suspension */
function suspensionElement(moment, { frame, pop, from }) {
  const made = frameBox(moment, frame);
  const awaits = element('div', 'row awaits', `awaits ${pop.value?.text ?? 'a value'}`);
  awaits.title = `Suspended${pop.at ? ` at line ${pop.at.line}` : ''}: it ${awaits.textContent}`;
  made.append(awaits);
  made.classList.add('suspended');
  made.classList.toggle('changed', from === moment.number);
  return traveller(made, `suspended ${pop.frame}`, `frame ${pop.frame}`);
}

/** @param {Moment} moment */
function drawHeap(moment) {
  const places = layOutHeap(moment.run);
  const reached = reachableObjects(moment);
  const boxes = [...moment.objects.filter((object) => object.isBoxed), ...moment.suspensions];
  const elements = boxes.flatMap((box) => {
    const place = places.get(box);
    if (!place) return [];
    const made =
      'frame' in box ? suspensionElement(moment, box) : objectElement(moment, box, reached.has(box.id));
    made.style.setProperty('--column', String(place.column));
    made.style.setProperty('--top', place.top.toFixed(2));
    made.style.setProperty('--rows', String(made.childElementCount));
    made.classList.toggle('far', place.top > ROWS_ALWAYS_LAID_OUT);
    return [made];
  });
  fill('heap', ...elements);
  const unplaced = boxes.length - elements.length;
  fill(
    'heap-count',
    boxes.length > 0 && formatCount(elements.length),
    unplaced > 0 && `, and ${formatCount(unplaced)} more`,
  );
  const changed = byId('heap').querySelector('.changed, .swept');
  if (changed) reveal(byId('heap'), changed);
}
