// The pose editor. Its whole state is one sign's table, just as it is written in a description.
import { requireCamera, send } from "./camera.js";
import { $, call, events, make, on, shown } from "./common.js";
import { loadSets, requireSet, set } from "./sets.js";
import { countDown } from "./teach.js";

const NAMES = { palm: "Palm faces", points: "Hand points" };
const ANGLES = ["Sideways", "Base joint", "Roll", "Middle joint", "Last joint"];
const WRIST = ["Nod", "Twist", "Wave"];
const PLAIN = { thumb: "across", index: "closed", middle: "closed", ring: "closed", little: "closed", spacing: "natural", palm: "out", points: "up", movement: "none" };
const OPEN = { thumb: "out", index: "straight", middle: "straight", ring: "straight", little: "straight" };
const title = (key) => NAMES[key] ?? key[0].toUpperCase() + key.slice(1);

let table = { ...OPEN };
let angles = {};
let drawing = false;
let stale = false;
const menus = {};
const sliders = {};

async function build() {
  const { words, limits } = await call("GET", "notation");
  if (Object.keys(menus).length) return;
  words.movement = ["none", "left", "right", "up", "down", "out", "in", "circle", "nod", "twist", "wave"];
  for (const [key, values] of Object.entries(words)) {
    menus[key] = make("select", { id: `pose-${key}` }, make("option", { hidden: true }), ...values.map((value) => make("option", {}, value)));
    on(menus[key], "change", () => choose(key, menus[key].value));
    $("words").append(make("label", {}, title(key), menus[key]));
  }
  for (const [key, ranges] of Object.entries(limits)) {
    const names = key === "wrist" ? WRIST : ANGLES;
    sliders[key] = ranges.map(([min, max], n) => make("input", { type: "range", min, max, ariaLabel: `${title(key)}: ${names[n]}` }));
    const labels = sliders[key].map((slider, n) => make("label", {}, names[n], slider));
    const group = make("details", {}, make("summary", {}, `${title(key)} joints`), make("div", { className: "grid" }, ...labels));
    on(group, "input", () => {
      // Once one joint is set by hand, the whole pose is held as it is now.
      table = { ...table, ...angles, [key]: sliders[key].map((slider) => slider.valueAsNumber) };
      angles[key] = table[key];
      return draw();
    });
    $("joints").append(group);
  }
  await draw();
}

function choose(key, value) {
  table[key] = value;
  if (key === "palm" || key === "points") {
    delete table.wrist;
    // The two are at right angles, so the other gives way if it must.
    const other = key === "palm" ? "points" : "palm";
    const axes = (words) => String(words).replace(/left|right/g, "x").replace(/up|down/g, "y").replace(/out|in/g, "z");
    if (axes(table[other] ?? PLAIN[other]) === axes(value)) table[other] = axes(value) === "y" ? "out" : "up";
  }
  return draw();
}

// Only one picture is asked for at a time; changes made meanwhile are drawn together after it.
async function draw() {
  $("pose-status").textContent = "";
  for (const [key, menu] of Object.entries(menus)) {
    const value = table[key] ?? (key in OPEN && key !== "thumb" ? table.fingers : null) ?? PLAIN[key];
    menu.options[0].text = typeof value === "string" ? value : "custom";
    menu.selectedIndex = Math.max(0, [...menu.options].findLastIndex((option) => option.text === value));
  }
  stale = true;
  if (drawing) return;
  drawing = true;
  try {
    while (stale) {
      stale = false;
      const pose = await call("POST", "pose", { json: table });
      $("pose-picture").src = pose.picture;
      if (stale) continue;
      angles = pose.angles;
      for (const key in sliders) sliders[key].forEach((slider, n) => (slider.value = angles[key][n]));
    }
  } finally {
    drawing = false;
  }
}

function signButtons([label, saved]) {
  const open = make("button", { ariaLabel: `Edit ${label}` }, label);
  const remove = make("button", { ariaLabel: `Remove ${label}` }, "×");
  on(open, "click", () => {
    [table, $("pose-label").value] = [structuredClone(saved), label];
    return draw();
  });
  on(remove, "click", async () => {
    if (!confirm(`Remove “${label}” from the description?`)) return;
    await call("DELETE", `sets/${set.id}/signs`, { query: { label } });
    await loadSets();
  });
  return make("li", {}, open, remove);
}

on(events, "view", () => shown() === "pose" && build());
on(events, "set", () => $("posed-signs").replaceChildren(...Object.entries(set?.signs ?? {}).map(signButtons)));
on(events, "reply", async ({ detail: { pose } }) => {
  if (!pose) return;
  table = pose;
  await draw();
  $("pose-status").textContent = "Fitted to your hand.";
});
on("fit", "click", async () => {
  requireCamera();
  await countDown("Fitting");
  send({ fit: true });
});
on("pose-reset", "click", () => {
  table = { ...OPEN };
  return draw();
});
on("pose-form", "submit", async () => {
  const [label, { id, signs }] = [$("pose-label").value.trim(), await requireSet()];
  if (Object.hasOwn(signs, label) && !confirm(`Replace the saved “${label}”?`)) return;
  await call("PUT", `sets/${id}/signs`, { query: { label }, json: table });
  await loadSets();
  $("pose-status").textContent = `Saved “${label}”.`;
});
