// Owns the canvas, the map and the frame loop.

import init, { Map, Scene } from "./drumlin_web.js";
import { Timing } from "./timing.js";

// WebAssembly has at most 4 GB, for the file and all that is made of it.
const MAX_FILE_MB = 512;
const MEASURING_MS = 700;
// In radians. The tour looks a little down, so this stops just short of straight down.
const MAX_TILT = 1.35;
const DEFAULTS = { mode: "adaptive", shade: "relief" };
const LOST = "The browser took the GPU away. If it does not come back, reload the page.";

const tell = (name, ...args) => postMessage([name, ...args]);
let canvas, gl, map, name, scene, modes, camera, last, measure, timing;
// What is drawn, and what is to be from the next frame on. Quick changes cost one build.
let choice = DEFAULTS;
let wanted = {};
let size = [1, 1];
// The seconds of the tour that have been flown.
let flown = 0;
let paused = false;
// The radians by which drags have turned the head from the way that the tour faces.
const head = { right: 0, down: 0 };

// A trap leaves the module unusable, so it goes on to the page's error handler.
function attempt(what, work) {
  try {
    work();
    return true;
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) {
      reportError(error);
      close();
    } else if (!gl.isContextLost()) {
      tell("add", `${what}: ${error.message}`);
    }
    return false;
  }
}

const pose = () => camera ?? map.pose(flown, head.right, head.down);

function timeAfresh() {
  timing = new Timing(gl);
  tell("timed", choice.mode);
}

// The other modes' times are of another picture, and cannot be compared with the next.
function timeNewPicture() {
  tell("forgetTimes");
  timeAfresh();
}

function dropScene() {
  const old = scene;
  scene = undefined;
  attempt("Cannot free the scene", () => old?.free());
}

function buildScene() {
  dropScene();
  if (gl.isContextLost()) return tell("say", LOST);
  if (!map || !attempt("Cannot draw", () => (scene = new Scene(gl, map)))) return;
  tell("opened", name, Object.fromEntries(modes.map((mode) => [mode, scene.unsupported(mode)])));
  wanted = { ...choice, ...wanted };
  choice = DEFAULTS;
}

function switchToWanted() {
  const tryTo = (change) => {
    const next = { ...choice, ...change };
    const isDone = attempt("Cannot switch", () => scene.choose(next.mode, next.shade, ...size, pose()));
    if (isDone) choice = next;
    return isDone;
  };
  const oldShade = choice.shade;
  const changes = Object.entries(wanted);
  if (!tryTo(wanted) && changes.length > 1) changes.forEach(([key, value]) => tryTo({ [key]: value }));
  tell("chosen", choice.mode, choice.shade);
  wanted = {};
  last = measure = undefined;
  if (choice.shade === oldShade) timeAfresh();
  else timeNewPicture();
}

function frame(now) {
  requestAnimationFrame(frame);
  if (!scene) return;
  if (Object.keys(wanted).length > 0) return switchToWanted();
  const period = now - (last ?? now);
  last = now;
  if (!paused && !camera) flown += Math.min(period, 250) / 1000;
  if (canvas.width !== size[0] || canvas.height !== size[1]) {
    [canvas.width, canvas.height] = size;
    timeNewPicture();
  }

  // A third of a frame's time may go to building, so that a slow device fills in as soon as a fast one.
  const buildMs = Math.min(Math.max(period / 3, 4), 50);
  const draw = () => {
    const drawn = scene.draw(gl.drawingBufferWidth, gl.drawingBufferHeight, pose(), flown, buildMs / 1000);
    const { triangles, calls, detail, is_complete: isComplete } = drawn;
    drawn.free();
    return { triangles, calls, detail, isComplete };
  };
  const isDrawn = attempt("Cannot draw", () => report(now, timing.run(draw, period)));
  if (!isDrawn) dropScene();
}

function report(now, drawn) {
  // The time in which the tab was hidden is no frame's.
  measure = measure && now - measure.start < 20_000 ? measure : { start: now, frames: -1 };
  measure.frames += 1;
  if (measure.frames < 2 || now - measure.start < MEASURING_MS) return;
  tell("timed", choice.mode, timing.reading());
  tell("shown", { mode: choice.mode, fps: (1000 * measure.frames) / (now - measure.start), ...drawn });
  measure = { start: now, frames: 0 };
  // This waits for the GPU, so it is seldom asked.
  const error = gl.getError();
  if (error !== gl.NO_ERROR && !gl.isContextLost()) tell("say", `WebGL reports error 0x${error.toString(16)}`);
}

const handlers = {
  async start(offscreen, query, modeNames) {
    canvas = offscreen;
    modes = modeNames;
    name = "sample";
    wanted = { mode: query.mode ?? choice.mode, shade: query.shade ?? choice.shade };
    gl = canvas.getContext("webgl", { alpha: false, antialias: false });
    if (!gl) {
      tell("say", "This browser gives a worker no WebGL, which the page needs.");
      return close();
    }
    canvas.addEventListener("webglcontextlost", (event) => {
      // Without this, the browser never gives it back.
      event.preventDefault();
      dropScene();
      tell("chosen", choice.mode, choice.shade);
      tell("say", LOST);
    });
    canvas.addEventListener("webglcontextrestored", () => {
      tell("say", "");
      buildScene();
    });
    const [sample] = await Promise.all([fetch("sample.png"), init()]);
    requestAnimationFrame(frame);
    if (!sample.ok) return tell("say", `Cannot fetch sample.png (${sample.status}). Open a heightmap of your own.`);
    map = Map.sample(new Uint8Array(await sample.arrayBuffer()));
    const pose = query.camera?.split(",").map(parseFloat);
    if (pose?.length === 6 && pose.every(Number.isFinite)) camera = pose;
    tell("say", pose && !camera ? "The link's camera is not six numbers" : "");
    buildScene();
  },

  async open(file) {
    const cannot = `Cannot open ${file.name}`;
    if (file.size > MAX_FILE_MB << 20) return tell("say", `${cannot}: the page takes up to ${MAX_FILE_MB} MB`);
    tell("busy", `Opening ${file.name}…`);
    const bytes = await file.arrayBuffer().catch(() => tell("say", `${cannot}: it is a folder, or cannot be read`));
    let opened;
    if (!bytes || !attempt(cannot, () => (opened = Map.open(file.name, new Uint8Array(bytes))))) return;
    map?.free();
    map = opened;
    name = file.name;
    camera = undefined;
    flown = 0;
    tell("say", map.guesses().join("; "));
    buildScene();
  },

  choose(change) {
    wanted = { ...wanted, ...change };
    if (!scene) buildScene();
  },
  resize: (...sides) => (size = sides),
  pause(isPaused) {
    paused = isPaused;
    if (scene && paused) timeNewPicture();
  },
  turn(across, down) {
    camera = undefined;
    // The land follows the pointer, so the head turns the other way.
    head.right -= across;
    head.down = Math.min(Math.max(head.down - down, -MAX_TILT), MAX_TILT);
    if (!scene) buildScene();
    else if (paused) timeNewPicture();
  },
};

// One at a time, so that nothing overtakes the start.
let queue = Promise.resolve();
onmessage = ({ data: [handler, ...args] }) => (queue = queue.then(() => handlers[handler](...args)).catch(reportError));
