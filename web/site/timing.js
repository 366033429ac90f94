// A mode's own drawing time, which the display's rate does not cap.
// A timed frame waits for the GPU, which costs smoothness, so frames are timed only for some seconds.

const TIMING_MS = 3000;
const MIN_FRAMES = 5;
// A browser's clock may count in whole milliseconds, and a wait for the GPU is a trip to another process.
// So a quick frame is drawn several times over, to make a sample about this long.
const SAMPLE_MS = 8;
const MAX_REPEATS = 64;
// Slower frames are always waited for. A browser would let seconds of them queue up, and the next mode wait behind those.
const SLOW_MS = 100;

export class Timing {
  #gl;
  #times = [];
  #elapsed = 0;
  #repeats = 1;
  #hasCompleteFrame = false;

  constructor(gl) {
    this.#gl = gl;
  }

  // Calls `draw`, and returns what that does. `period` is the time since the frame before.
  run(draw, period) {
    const isOver = this.#elapsed >= TIMING_MS && this.#times.length >= MIN_FRAMES;
    const drawn = isOver ? draw() : this.#time(draw);
    if (isOver && this.reading().median > SLOW_MS) this.#waitForGpu();
    this.#elapsed += period;
    // Until its first complete frame, a mode also spends time on building.
    if (drawn.isComplete && !this.#hasCompleteFrame) {
      this.#hasCompleteFrame = true;
      this.#times = [];
      this.#elapsed = 0;
    }
    return drawn;
  }

  // The median in milliseconds, and half of the interquartile range as a share of it. Nothing if it is too soon.
  reading() {
    if (this.#times.length < MIN_FRAMES) return undefined;
    const sorted = this.#times.sort((a, b) => a - b);
    const percentile = (percent) => sorted[Math.ceil((sorted.length * percent) / 100) - 1];
    const median = percentile(50);
    return { median, spread: (percentile(75) - percentile(25)) / 2 / median };
  }

  #time(draw) {
    // The showing of the last frame is not this one's work.
    this.#waitForGpu();
    const start = performance.now();
    let drawn;
    for (let frame = 0; frame < this.#repeats; frame++) {
      drawn = draw();
      // Otherwise a tiling GPU could skip a frame that the next one clears.
      this.#gl.flush();
    }
    this.#waitForGpu();
    const time = (performance.now() - start) / this.#repeats;
    this.#times.push(time);
    this.#repeats = Math.min(Math.ceil(SAMPLE_MS / time), MAX_REPEATS);
    return drawn;
  }

  // In a browser, `finish` may return at once.
  #waitForGpu() {
    const gl = this.#gl;
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  }
}
