// The list of models, and which one is chosen.
import { $, announce, call, make, on } from "./common.js";

export let models = [];
export const model = () => models.find((each) => each.id === $("model").value);

export async function loadModels(wanted = localStorage.getItem("model")) {
  models = await call("GET", "models");
  $("model").replaceChildren(...models.map((each) => make("option", { value: each.id }, each.name)));
  $("model").value = models.some((each) => each.id === wanted) ? wanted : "asl";
  chosen();
}

function chosen() {
  localStorage.setItem("model", $("model").value);
  announce("model");
}

on("model", "change", chosen);
