// Opens traces, and connects the buttons, the keys and the address to the player.

/** @type {Player | undefined} */
let player;

const speedMenu = /** @type {HTMLSelectElement} */ (byId('speed'));
const fileInput = /** @type {HTMLInputElement} */ (byId('file'));
const darkPreference = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} id */
const showDialog = (id) => /** @type {HTMLDialogElement} */ (byId(id)).showModal();

const linkedStep = () => Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 1);

/**
 * If it fails, the trace that was on show stays.
 * @param {string} name @param {() => string | Promise<string>} read @param {number} number
 */
async function openTrace(name, read, number) {
  player?.pause();
  try {
    const run = buildRun(readTrace(await read()));
    closeCauses();
    player = new Player(run, number);
    changeSpeed(0);
  } catch (error) {
    fill(
      'problem-text',
      `Cannot open ${name}: `,
      ...sentenceParts(`${/** @type {Error} */ (error).message}.`),
    );
    showDialog('problem');
  }
  if (!player) fill('sentence', 'Open a saved trace, or drop one here.');
}

/** @param {File | undefined} file */
const openFile = (file) => file && openTrace(file.name, () => file.text(), 1);

/** @param {number} change */
function changeSpeed(change) {
  speedMenu.selectedIndex = Math.max(0, Math.min(speedMenu.length - 1, speedMenu.selectedIndex + change));
  if (player) player.speed = Number(speedMenu.value);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : darkPreference.matches;
  dataset.theme = isDark ? 'light' : 'dark';
  player?.redraw();
}

/** @param {number | undefined} number With none, the causes are closed. */
function showCauses(number) {
  if (!player) return;
  if (number === undefined) closeCauses();
  else openCauses(player.run, number);
  player.goTo(player.number);
}

/** By the id of its button, if it has one. @type {Record<string, { keys: string[], act: () => void }>} */
const COMMANDS = {
  first: { keys: ['Home'], act: () => player?.goTo(1) },
  'previous-task': { keys: ['['], act: () => player?.previousTask() },
  back: { keys: ['ArrowLeft', 'PageUp'], act: () => player?.goTo(player.number - 1) },
  play: { keys: [' '], act: () => player?.playOrPause() },
  forwards: { keys: ['ArrowRight', 'PageDown'], act: () => player?.goTo(player.number + 1) },
  'next-task': { keys: [']'], act: () => player?.nextTask() },
  last: { keys: ['End'], act: () => player?.goTo(Infinity) },
  slower: { keys: ['-'], act: () => changeSpeed(-1) },
  faster: { keys: ['+', '='], act: () => changeSpeed(1) },
  why: { keys: ['w'], act: () => showCauses(player?.number) },
  'close-causes': { keys: ['Escape'], act: () => showCauses(undefined) },
  open: { keys: ['o'], act: () => fileInput.click() },
  theme: { keys: ['t'], act: switchTheme },
  'show-help': { keys: ['?'], act: () => showDialog('help') },
};

for (const [id, { act }] of Object.entries(COMMANDS))
  document.getElementById(id)?.addEventListener('click', act);

document.addEventListener('keydown', (event) => {
  const target = /** @type {Element} */ (event.target);
  // Many keyboards need AltGr, or Option, for a bracket.
  const isBracket = event.altKey && '[]'.includes(event.key);
  if (
    ((event.ctrlKey || event.altKey) && !isBracket) ||
    event.metaKey ||
    document.querySelector('dialog[open]')
  )
    return;
  if (event.key === ' ' && target.matches('button, select')) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const command = Object.values(COMMANDS).find(({ keys }) => keys.includes(key));
  if (!command) return;
  event.preventDefault();
  command.act();
});

document.addEventListener('click', (event) => {
  const target = /** @type {Element} */ (event.target);
  const { print, step } = /** @type {HTMLElement | null} */ (target.closest('.print, .cause'))?.dataset ?? {};
  // After a click with the mouse, Space should play, and not press that button again.
  if (event.detail > 0) target.closest('button')?.blur();
  if (print) showCauses(Number(print));
  if (step && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    player?.goTo(Number(step));
  }
});

byId('scrubber').addEventListener('input', ({ target }) =>
  player?.goTo(/** @type {HTMLInputElement} */ (target).valueAsNumber),
);
speedMenu.addEventListener('change', () => changeSpeed(0));
fileInput.addEventListener('change', () => {
  openFile(fileInput.files?.[0]);
  fileInput.value = '';
});
document.addEventListener('dragover', (event) => event.preventDefault());
document.addEventListener('drop', (event) => {
  event.preventDefault();
  openFile(event.dataTransfer?.files[0]);
});
for (const id of ['stack', 'heap']) byId(id).addEventListener('scroll', drawArrows);
addEventListener('hashchange', () => player?.goTo(linkedStep()));
addEventListener('resize', () => player?.redraw());
darkPreference.addEventListener('change', () => player?.redraw());

openTrace("this page's trace", () => byId('trace').textContent ?? '', linkedStep());
