// Which step of a run is on show, and the ways to move through it.

/** At normal speed, in milliseconds. */
const STEP_TIME = 1200;
const TRAVEL_TIME = 550;

class Player {
  number = 1;
  speed = 1;
  /** @type {number | undefined} */
  #playing;
  /** @type {number | undefined} */
  #linking;

  /** @param {Run} run @param {number} number */
  constructor(run, number) {
    this.run = run;
    drawRun(run);
    this.#show(number, 0);
  }

  /** @param {number} wanted @param {number} travelTime */
  #show(wanted, travelTime) {
    this.number = Math.max(1, Math.min(this.run.steps.length, wanted));
    withTravel(() => drawStep(this.run, this.number), travelTime);
    // Browsers refuse a page that changes its address many times a second.
    clearTimeout(this.#linking);
    this.#linking = setTimeout(() => history.replaceState(null, '', `#step=${this.number}`), 200);
  }

  /** @param {number} number */
  goTo(number) {
    this.pause();
    this.#show(number, Math.abs(number - this.number) === 1 ? TRAVEL_TIME : 0);
  }

  redraw() {
    this.#show(this.number, 0);
    drawTimeline(this.run);
  }

  nextTask() {
    const { tasks, steps } = this.run;
    this.goTo(tasks[countBegun(tasks, this.number)]?.from ?? steps.length);
  }

  previousTask() {
    const { tasks } = this.run;
    this.goTo(tasks[countBegun(tasks, this.number - 1) - 1]?.from ?? 1);
  }

  playOrPause() {
    if (this.#playing !== undefined) return this.pause();
    this.#showPlaying(true);
    this.#playStep(this.number === this.run.steps.length ? 1 : this.number + 1);
  }

  /** @param {number} number */
  #playStep(number) {
    this.#show(number, this.speed > 4 || number === 1 ? 0 : TRAVEL_TIME / Math.max(1, this.speed / 1.5));
    if (this.number === this.run.steps.length) return this.pause();
    this.#playing = setTimeout(() => this.#playStep(this.number + 1), STEP_TIME / this.speed);
  }

  pause() {
    clearTimeout(this.#playing);
    this.#playing = undefined;
    this.#showPlaying(false);
  }

  /** @param {boolean} isPlaying */
  #showPlaying(isPlaying) {
    byId('play').ariaLabel = isPlaying ? 'Pause' : 'Play';
  }
}
