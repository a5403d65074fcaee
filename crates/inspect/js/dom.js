// Makes elements. Strings become text nodes, and no script of the viewer ever parses HTML.

/** @typedef {Node | string | false | undefined} Child */

/** @param {Child[]} children */
const present = (children) => children.filter((child) => child !== false && child !== undefined);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {Child[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...present(children));
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {Child[]} children */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...present(children));
  return made;
}

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} selector @param {ParentNode} within */
const selectAll = (selector, within = document) =>
  /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {string} id @param {Child[]} children */
const fill = (id, ...children) => byId(id).replaceChildren(...present(children));

/** The size of a `rem`, in pixels. The whole page scales with it. */
const remSize = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

/** @param {number} count */
const formatCount = (count) => count.toLocaleString('en');

/** @param {number} count @param {string} words */
const moreNote = (count, words = 'more') =>
  count > 0 && element('div', 'more', `${formatCount(count)} ${words}`);

/** @param {string} text @param {number} most */
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/**
 * A sentence, with what is between backticks as code. Code may hold backticks of its own, so one
 * closes it only before the end, or before punctuation or a word that goes on with the sentence.
 * @param {string} text
 */
function sentenceParts(text) {
  const sentence = shortened(text, 1000);
  const code = /^Line \d+ runs: /.test(sentence) ? /`(.*)`/s : /`(.*?)`(?=[.,;:]?(?: |$))/s;
  return sentence.split(code).map((part, index) => (index % 2 ? element('code', '', part) : part));
}

/** Scrolls `pane`, and never the page, until `child` shows. @param {HTMLElement} pane @param {Element} child */
function reveal(pane, child) {
  const [outer, inner] = [pane.getBoundingClientRect(), child.getBoundingClientRect()];
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  pane.scrollTop += inner.top - outer.top - Math.max(0, (outer.height - inner.height) / 2);
}
