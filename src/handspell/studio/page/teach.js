// Recording takes, and trying what was learnt.
import { requireCamera, send } from "./camera.js";
import { $, address, call, events, make, on, pause, setText, shown } from "./common.js";
import { models } from "./models.js";
import { loadSets, requireSet, set } from "./sets.js";

let recording = false;

function banner(text) {
  $("banner").textContent = text;
  $("banner").hidden = !text;
}

// Counts down, so that the hand can get from the keyboard to the camera.
export async function countDown(what) {
  for (const count of [3, 2, 1]) {
    banner(`${what} in ${count}`);
    await pause(0.7);
  }
  banner("");
}

function finish() {
  recording = false;
  $("record").ariaDisabled = null;
  banner("");
}

function takeFigure({ name, label }, number) {
  const path = `sets/${set.id}/takes/${name}`;
  const video = make("video", { src: address(path), muted: true, preload: "metadata" });
  video.onpointerenter = () => video.play().catch(() => {});
  const remove = make("button", { ariaLabel: `Delete take ${number + 1} of ${label}` }, "×");
  on(remove, "click", async () => {
    if (!confirm(`Delete this take of “${label}”?`)) return;
    await call("DELETE", path);
    await loadSets();
    $("label").focus();
  });
  return make("figure", {}, video, remove);
}

on(events, "set", () => {
  const groups = Map.groupBy(set?.takes ?? [], (take) => take.label);
  $("takes").replaceChildren(
    ...[...groups].map(([label, takes]) => {
      const heading = make("p", {}, make("b", {}, label), ` ${takes.length} ${takes.length === 1 ? "take" : "takes"}`);
      return make("li", {}, heading, make("div", { className: "row" }, ...takes.map(takeFigure)));
    }),
  );
  const base = models.find((each) => each.id === set?.base);
  $("known").replaceChildren(...[...new Set([...groups.keys(), ...(base?.labels ?? [])])].map((value) => make("option", { value })));
  $("teach-help").textContent = base
    ? `Record the signs that ${base.name} gets wrong for you, or new ones. It keeps the rest.`
    : "Record three or more takes of each sign, from slightly different angles.";
});

on("take-form", "submit", async () => {
  if ($("record").ariaDisabled) return;
  requireCamera();
  const record = { set: (await requireSet()).id, label: $("label").value, seconds: Number($("seconds").value) };
  record.always = $("method").value === "mobilenet3d";
  $("record").ariaDisabled = "true";
  await countDown("Recording");
  if (!$("record").ariaDisabled || shown() !== "teach") return finish();
  recording = true;
  banner("● Recording");
  send({ record });
});

on(events, "reply", async ({ detail: reply }) => {
  if (reply.hands && shown() === "teach") setText($("tried"), $("model").value === set?.id ? reply.text.slice(-40) : "");
  if (!recording || !("take" in reply || reply.error)) return;
  finish();
  await loadSets();
});
on(events, "closed", finish);
