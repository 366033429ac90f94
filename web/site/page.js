// The page's controls. A worker draws, so that opening a large map or building a mode never holds these up.

const SHADES = ["relief", "wire", "lod"];
const $ = (selector) => document.querySelector(selector);
const canvas = $("canvas");
const picker = $("input");
const modes = [...document.querySelectorAll("nav button")];

function say(text) {
  $("#message").textContent = text;
  $("#frame").textContent = "";
}

const worker = new Worker("worker.js", { type: "module" });
const tell = (name, ...args) => worker.postMessage([name, ...args]);
let shade = SHADES[0];

// The text stands until the next figures come.
function busy(text) {
  say("");
  $("#frame").textContent = text;
}

function choose(change) {
  shade = change.shade ?? shade;
  busy(`Building ${change.mode ?? shade}…`);
  tell("choose", change);
}

const figures = () => document.querySelectorAll("nav button:enabled small");
const threeFigures = (number) => (number < 100 ? number.toPrecision(3) : number.toFixed(0));

// A drawing time, and the rate that it would allow if the display held nothing back.
function describe({ median, spread }) {
  return `${threeFigures(median)} ms ±${Math.round(100 * spread)}%\n${threeFigures(1000 / median)} fps`;
}

const handlers = {
  say,
  busy,
  add(text) {
    const said = $("#message").textContent;
    if (!said.includes(text)) say(said ? `${said}. ${text}` : text);
  },
  opened(name, unsupported) {
    $("#map").textContent = name;
    for (const button of modes) {
      button.title = unsupported[button.value] ?? "";
      button.disabled = button.title !== "";
      button.querySelector("small").textContent = button.disabled ? "not in WebGL" : "";
    }
  },
  chosen(mode, shading) {
    shade = shading;
    modes.forEach((button) => button.setAttribute("aria-pressed", button.value === mode));
    $("#frame").textContent = "";
  },
  shown({ mode, fps, triangles, calls, detail }) {
    const counts = `${triangles.toLocaleString("en")} triangles, ${calls} ${calls === 1 ? "call" : "calls"}`;
    $("#frame").textContent = `${mode}: ${counts}, ${detail}, shown at ${threeFigures(fps)} fps`;
  },
  forgetTimes: () => figures().forEach((figure) => (figure.textContent = "")),
  // With no reading, the mode is being timed afresh.
  timed(mode, reading) {
    for (const figure of figures()) {
      if (figure.textContent === "timing") figure.textContent = "";
    }
    $(`[value=${mode}] small`).textContent = reading ? describe(reading) : "timing";
  },
};
worker.onmessage = ({ data: [name, ...args] }) => handlers[name](...args);
worker.onerror = ({ message }) => say(`The renderer has stopped (${message ?? "it did not load"}). Reload the page.`);

if (canvas.transferControlToOffscreen) {
  const offscreen = canvas.transferControlToOffscreen();
  const query = Object.fromEntries(new URLSearchParams(location.search));
  worker.postMessage(["start", offscreen, query, modes.map((button) => button.value)], [offscreen]);
} else {
  say("This browser has no OffscreenCanvas, which the page needs.");
}

// A phone has more pixels than are worth filling.
new ResizeObserver(() => {
  const scale = Math.min(devicePixelRatio, 2);
  tell("resize", ...[canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * scale))));
}).observe(canvas);

modes.forEach((button) => (button.onclick = () => choose({ mode: button.value })));
$("#shade").onclick = () => choose({ shade: SHADES[(SHADES.indexOf(shade) + 1) % SHADES.length] });
$("#pause").onclick = ({ currentTarget: button }) => {
  const paused = button.getAttribute("aria-pressed") !== "true";
  button.setAttribute("aria-pressed", paused);
  tell("pause", paused);
};
onkeydown = ({ key, code, ctrlKey, metaKey, altKey, repeat }) => {
  if (ctrlKey || metaKey || altKey || repeat) return;
  const name = code.match(/^(?:Digit|Numpad)(\d)$/)?.[1] ?? key.toLowerCase();
  [...document.querySelectorAll("button")].find((button) => button.dataset.key === name)?.click();
};

$("#open").onclick = () => picker.click();
picker.onchange = () => {
  if (picker.files[0]) tell("open", picker.files[0]);
  picker.value = "";
};
ondragover = (event) => event.preventDefault();
ondrop = (event) => {
  event.preventDefault();
  const { files } = event.dataTransfer;
  if (files.length === 1) tell("open", files[0]);
  else say("Drop one file. A map in several, such as tiles, opens from a .zip.");
};

let dragged;
canvas.onpointerdown = (event) => {
  $("#hint").hidden = true;
  if (!event.isPrimary) return;
  canvas.setPointerCapture(event.pointerId);
  dragged = event;
};
canvas.onpointermove = (event) => {
  if (event.pointerId !== dragged?.pointerId) return;
  tell("turn", (event.x - dragged.x) / canvas.clientHeight, (event.y - dragged.y) / canvas.clientHeight);
  dragged = event;
};
canvas.onlostpointercapture = () => (dragged = undefined);
