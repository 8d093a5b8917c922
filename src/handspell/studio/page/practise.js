// Practising a word, one sign at a time.
import { running, send } from "./camera.js";
import { $, address, call, events, make, on, setText, shown } from "./common.js";
import { model } from "./models.js";

const STEADY = 600; // Milliseconds for which a hint must hold before it is shown, so that it can be read.
let signs = [];
let position = 0;
let hint = { text: "", since: 0 };
let waiting = false; // Until the server has begun on this sign, "done" is about the last one.

async function begin(text) {
  const path = `models/${model().id}`;
  signs = await call("GET", `${path}/signs`, { query: { text } });
  for (const [number, sign] of signs.entries()) {
    sign.video = address(`${path}/video`, { label: sign.label });
    sign.caption = make("span", {}, sign.label);
    const picture = make("img", { src: address(`${path}/picture`, { label: sign.label }), alt: "" });
    sign.button = make("button", { onclick: () => goTo(number) }, picture, sign.caption);
  }
  $("letters").replaceChildren(...signs.map((sign) => make("li", {}, sign.button)));
  $("lesson").hidden = false;
  goTo(0);
}

function goTo(number) {
  position = number;
  signs.forEach((sign, n) => (sign.button.ariaCurrent = n === number ? "step" : null));
  const sign = signs[number];
  const done = signs.filter((each) => each.done).length;
  $("target").textContent = sign?.label ?? `${done} / ${signs.length}`;
  $("skip").hidden = !sign;
  if (sign) {
    $("example").src = sign.video;
    $("example").autoplay = !matchMedia("(prefers-reduced-motion)").matches;
    $("example").controls = !$("example").autoplay;
    $("hint").textContent = running() ? "Make this sign" : "Start the camera to have it checked";
  } else {
    $("hint").textContent = done === signs.length ? "Well done: the whole word!" : "Choose a sign above to try it again";
  }
  [waiting, hint] = [true, { text: "", since: 0 }];
  ask();
}

const ask = () => shown() === "practise" && send({ practise: signs[position]?.label ?? "" });

on(events, "reply", ({ detail: { practice } }) => {
  const sign = signs[position];
  if (shown() !== "practise" || !sign || practice?.label !== sign.label) return;
  waiting &&= practice.done;
  if (waiting) return;
  if (practice.done) {
    sign.done = true;
    sign.button.className = "done";
    sign.caption.textContent = `✓ ${sign.label}`;
    return goTo(position + 1);
  }
  if (practice.hint !== hint.text) hint = { text: practice.hint, since: performance.now() };
  if (performance.now() - hint.since > STEADY) setText($("hint"), hint.text);
});
on(events, "open", ask);
on(events, "view", ask);
on(events, "model", () => {
  signs = [];
  $("lesson").hidden = true;
});
on("word-form", "submit", () => begin($("word").value));
on("word-random", "click", async () => {
  const all = await call("GET", `models/${model().id}/signs`);
  const drawn = Array.from({ length: 4 }, () => all[Math.floor(Math.random() * all.length)].label);
  $("word").value = drawn.join(model().kind === "words" ? " " : "");
  await begin($("word").value);
});
on("skip", "click", () => goTo(position + 1));
on("mirror", "change", () => $("lesson").classList.toggle("mirrored", $("mirror").checked));
