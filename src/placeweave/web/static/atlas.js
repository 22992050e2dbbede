// The map page: keeps the layers in step with the form, the view and the address bar.

import { MapView, element } from "./map.js";

const FILTERS = ["tag", "period", "person"];
const FROM_THE_BOTTOM = ["levels", "zones", "cells", "business", "districts", "pois", "sites", "flows"];
const NOUNS = { business: "business areas", pois: "points of interest", levels: "shaded regions" };
const LISTED = 12;

const form = document.getElementById("choices");
const container = document.getElementById("atlas");
const status = document.getElementById("status");
const list = document.getElementById("in-view");
const view = new MapView(container);

function restore(parameters) {
  for (const select of form.querySelectorAll("select")) {
    if (parameters.has(select.name)) select.value = parameters.get(select.name);
  }
  if (parameters.has("view")) {
    const [latitude, longitude, zoom] = parameters.get("view").split(",").map(Number);
    if ([latitude, longitude, zoom].every(Number.isFinite)) {
      view.leaflet.setView([latitude, longitude], zoom, { animate: false });
    }
    for (const box of form.querySelectorAll("[name=layer]")) {
      box.checked = parameters.getAll("layer").includes(box.value);
    }
  }
}

function choices() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
}

function remember(parameters) {
  const { lat, lng } = view.leaflet.getCenter();
  parameters.set("view", [lat.toFixed(5), lng.toFixed(5), view.leaflet.getZoom()]);
  history.replaceState(null, "", `?${parameters}`);
}

function summary(name, { total, features }) {
  const noun = NOUNS[name] ?? name;
  const count = total.toLocaleString("en");
  // Many shaded regions come merged, and none is left out.
  if (features.length === total || name === "levels") {
    return `${count} ${total === 1 ? noun.replace(/s\b/, "") : noun}`;
  }
  return `${features.length.toLocaleString("en")} of ${count} ${noun} (zoom in for more)`;
}

async function draw() {
  const parameters = choices();
  const wanted = parameters.getAll("layer");
  if (parameters.has("level")) wanted.push("levels");
  if (parameters.has("flow")) wanted.push("flows");
  document.getElementById("legend")?.toggleAttribute("hidden", !parameters.has("level"));
  parameters.delete("layer");
  remember(choices());

  for (const name of FROM_THE_BOTTOM) if (!wanted.includes(name)) view.show(name, null);
  const load = (name) => view.load(name, `${container.dataset.layers}/${name}.json?${parameters}`);
  try {
    const answers = await Promise.all(wanted.map(load));
    if (answers.includes(null)) return;
    view.stack(FROM_THE_BOTTOM);
    const counts = answers.map((answer, place) => summary(wanted[place], answer));
    status.textContent = counts.length ? `In view: ${counts.join(", ")}.` : "";
    const places = answers.flatMap(({ features }) => features.slice(0, LISTED));
    list.replaceChildren(...places.filter(isLinked).slice(0, LISTED).map(entry));
  } catch (error) {
    status.textContent = `The map could not be loaded. ${error.message}`;
  }
}

const isLinked = ({ properties }) => properties.href;
const entry = ({ properties: { href, label } }) => element("li", {}, element("a", { href }, label));

/** Moves to the sites that the filters leave, wherever they are. */
async function follow() {
  const response = await fetch(`${container.dataset.layers}/sites.json?${choices()}`);
  const bounds = L.geoJSON(response.ok ? await response.json() : null).getBounds();
  if (bounds.isValid() && !view.leaflet.getBounds().contains(bounds)) view.fit(bounds);
}

restore(new URLSearchParams(location.search));
view.leaflet.on("moveend", draw);
form.addEventListener("change", ({ target }) => {
  draw();
  if (FILTERS.includes(target.name) && target.value) follow().catch(console.warn);
});
draw();
