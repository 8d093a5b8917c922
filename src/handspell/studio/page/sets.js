// The set of signs that Teach and Pose add to, and training it.
import { $, address, announce, call, make, on, pause } from "./common.js";
import { loadModels, model } from "./models.js";

export let set = null;

const METHODS = {
  landmarks: "Landmarks (seconds)",
  "retinanet-dsc": "Pixels: several hands (minutes)",
  mobilenet3d: "Pixels: movement, gloves (minutes)",
};

export async function loadMethods() {
  const methods = await call("GET", "methods");
  $("method").replaceChildren(...methods.map((value) => make("option", { value }, METHODS[value])));
  $("method").parentElement.hidden = methods.length < 2;
}

export async function loadSets(wanted = localStorage.getItem("set")) {
  const sets = await call("GET", "sets");
  const chosen = sets.find((each) => each.id === wanted) ?? sets.at(-1);
  const options = sets.map(({ id, name }) => make("option", { value: id, selected: id === chosen?.id }, name));
  $("set").replaceChildren(...(chosen ? options : [make("option", { value: "" }, "My signs")]));
  set = chosen ? await call("GET", `sets/${chosen.id}`) : null;
  localStorage.setItem("set", set?.id ?? "");
  $("folder").textContent = set ? `Kept in ${set.folder}` : "";
  $("save-model").hidden = !set?.trained;
  $("save-description").hidden = !Object.keys(set?.signs ?? {}).length;
  for (const part of ["model", "description"]) $(`save-${part}`).href = address(`sets/${set?.id}/${part}`);
  announce("set");
}

async function create(name, base = null) {
  $("report").replaceChildren();
  await loadSets((await call("POST", "sets", { json: { name, base } })).id);
}

// The first take or pose makes the first set.
export async function requireSet() {
  if (!set) await create("My signs");
  return set;
}

async function showProgress(id) {
  while ($("train").ariaDisabled) {
    const { training } = await call("GET", `sets/${id}`);
    if (training) $("progress").value = training.share;
    await pause(0.5);
  }
}

on("train", "click", async () => {
  if (!set) throw new Error("Record a take or pose a sign first.");
  const { id } = set;
  $("report").textContent = "Training…";
  $("progress").removeAttribute("value");
  [$("train").ariaDisabled, $("progress").hidden] = ["true", false];
  showProgress(id).catch(() => {});
  const lines = [];
  try {
    const query = { method: $("method").value };
    const { labels, moving, lookalikes, problems } = await call("POST", `sets/${id}/train`, { query });
    lines.push(`Ready: ${labels.length} ${labels.length === 1 ? "sign" : "signs"}. Try it in front of the camera.`);
    if (moving.length && !set.base) lines.push(`Taken as moving: ${moving.join(", ")}.`);
    lines.push(...lookalikes.map(([one, other]) => `“${one}” and “${other}” are hard to tell apart.`), ...problems);
    await Promise.all([loadModels(id), loadSets()]);
  } finally {
    [$("train").ariaDisabled, $("progress").hidden] = [null, true];
    $("report").replaceChildren(...lines.map((line) => make("p", {}, line)));
  }
});

function showForm(open) {
  [$("set-form").hidden, $("set-new").ariaExpanded] = [!open, open];
  $(open ? "set-name" : "set").focus();
}

on("set", "change", () => {
  $("report").replaceChildren();
  return loadSets($("set").value);
});
on("set-new", "click", () => showForm($("set-form").hidden));
on("set-form", "submit", async () => {
  await create($("set-name").value);
  $("set-form").reset();
  showForm(false);
});
on("adapt", "click", async () => {
  if (!model().bundled) throw new Error("Under the camera, choose the bundled model that you want to adapt.");
  await create(`${model().name}, my hand`, model().id);
  $("label").focus();
});
