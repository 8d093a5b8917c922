// Starts the page, and switches between its views.
import { announce, notify, on } from "./common.js";
import { loadModels } from "./models.js";
import { loadMethods, loadSets } from "./sets.js";
import "./files.js";
import "./pose.js";
import "./practise.js";
import "./read.js";

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const view = (document.body.dataset.shown = current.hash.slice(1));
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  for (const part of document.querySelectorAll("[data-view]")) part.hidden = !part.dataset.view.split(" ").includes(view);
  notify("");
  announce("view");
}

on(window, "hashchange", showView);
on("notice-close", "click", () => notify(""));
showView();
Promise.all([loadMethods(), loadModels().then(() => loadSets())]).catch((error) => notify(error.message));
