// Maps on Leaflet. An element becomes one if it has GeoJSON in `data-features`, or the address of
// a layer in `data-layer`. `data-bounds` (west, south, east, north) sets its first view.
//
// A feature's properties may be: label, note, href (a link in its popup), role (a key of STYLES),
// colour, and weight (from 0 to 1: the size of a point, the width of a line).

const STYLES = {
  focus: { color: "#a33b2a", weight: 2, fillOpacity: 0.35, radius: 7 },
  site: { color: "#a33b2a", weight: 1, fillOpacity: 0.45, radius: 4 },
  related: { color: "#155a6e", weight: 1.2, fillOpacity: 0.25, radius: 5 },
  area: { color: "#a8792b", weight: 1, fillOpacity: 0.18, radius: 2 },
  cell: { color: "#8f897c", weight: 0.5, opacity: 0.6, fillOpacity: 0, radius: 2 },
  level: { color: "#fff", weight: 0, fillOpacity: 0.7, radius: 3 },
  flow: { color: "#5b4a91", weight: 0.5, opacity: 0.4 },
  model: { color: "#5b4a91", weight: 1.2, fillOpacity: 0.4, radius: 6 },
  land: { color: "#cfd0ca", weight: 1, fillColor: "#fbfaf7", fillOpacity: 1 },
  borders: { color: "#e0dacd", weight: 0.8, fill: false },
  context: { color: "#c9c0ae", weight: 0.6, fillOpacity: 0.35, radius: 2.5 },
  texture: { color: "#d3ccbc", weight: 0, fillOpacity: 1, radius: 1.3 },
};
const CLOSEST_FIT = 16;
const CROWD = 400;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function style({ geometry, properties }, crowded) {
  const { role = "focus", colour, weight } = properties ?? {};
  const chosen = { ...STYLES[role] };
  if (colour) Object.assign(chosen, { fillColor: colour, fillOpacity: 0.7 });
  if (geometry.type.endsWith("Point")) {
    if (weight != null) chosen.radius = 3 + 9 * Math.sqrt(weight);
    chosen.fillColor ??= chosen.color;
    if (crowded && chosen.radius > 3) {
      Object.assign(chosen, { radius: chosen.radius * 0.55, weight: 0, fillOpacity: 0.75 });
    } else if (chosen.radius > 3) {
      Object.assign(chosen, { color: "#fff", weight: 1, fillOpacity: 0.9 });
    }
  } else if (geometry.type.endsWith("LineString")) {
    if (colour) chosen.color = colour;
    chosen.weight = weight == null ? 2 * chosen.weight : 0.3 + 4 * weight;
  }
  return chosen;
}

// Leaflet reads a string as HTML, so the data's text only ever reaches it inside an element.
function caption({ label, note, href }, linked) {
  const name = linked && href ? element("a", { href }, label) : element("span", {}, label ?? "");
  return element("div", {}, name, element("div", { className: "quiet" }, note ?? ""));
}

export class MapView {
  #layers = new Map();
  #requests = new Map();

  constructor(container) {
    const { tiles, credit, backdrop, bounds } = container.dataset;
    this.leaflet = L.map(container, {
      renderer: L.canvas({ tolerance: 4 }),
      attributionControl: false,
      scrollWheelZoom: false,
      zoomSnap: 0.25,
      maxZoom: 19,
    });
    // The wheel scrolls the page until the reader has chosen the map.
    this.leaflet.on("focus", () => this.leaflet.scrollWheelZoom.enable());
    this.leaflet.on("blur", () => this.leaflet.scrollWheelZoom.disable());
    L.control.scale({ imperial: false }).addTo(this.leaflet);

    if (tiles) {
      L.tileLayer(tiles, { maxZoom: 19 }).addTo(this.leaflet);
      const text = element("span", {}, credit).outerHTML;
      L.control.attribution({ prefix: text }).addTo(this.leaflet);
    } else if (backdrop) {
      this.leaflet.createPane("backdrop").style.zIndex = 250;
      const options = { renderer: L.canvas({ pane: "backdrop" }), interactive: false };
      this.keepLoaded("backdrop", backdrop, options);
    }
    if (bounds) {
      const [west, south, east, north] = bounds.split(",").map(Number);
      this.fit(L.latLngBounds([south, west], [north, east]));
    }
  }

  /** Draws GeoJSON in place of what was last drawn under this name. Null removes it. */
  show(name, features, options = {}) {
    this.#requests.get(name)?.abort();
    this.#layers.get(name)?.remove();
    const crowded = (features?.features ?? features)?.length > CROWD;
    const layer = L.geoJSON(features, {
      ...options,
      style: (feature) => style(feature, crowded),
      pointToLayer: (_, at) => L.circleMarker(at, options),
      onEachFeature: ({ properties }, shape) => {
        if (!properties?.label) return;
        shape.on("click", ({ latlng }) => this.leaflet.openPopup(caption(properties, true), latlng));
        shape.bindTooltip(() => caption(properties, false), { sticky: true });
      },
    });
    this.#layers.set(name, layer.addTo(this.leaflet));
    return layer;
  }

  /** Fetches and draws what is in view. Gives the answer, or null if a later call overtook it. */
  async load(name, address, options) {
    this.#requests.get(name)?.abort();
    const request = new AbortController();
    this.#requests.set(name, request);
    const url = new URL(address, location);
    url.searchParams.set("bbox", this.leaflet.getBounds().pad(0.1).toBBoxString());
    try {
      const response = await fetch(url, { signal: request.signal });
      if (!response.ok) throw new Error(`The server answered ${response.status}.`);
      const features = await response.json();
      this.show(name, features, options);
      return features;
    } catch (error) {
      if (error.name === "AbortError") return null;
      throw error;
    }
  }

  /** Loads a layer after each move. After a failure, the next move tries again. */
  keepLoaded(name, address, options) {
    this.leaflet.on("moveend", () => this.load(name, address, options).catch(console.warn));
  }

  /** Puts the named layers in this order, from the bottom up. */
  stack(names) {
    for (const name of names) this.#layers.get(name)?.bringToFront();
  }

  fit(bounds) {
    if (!bounds.isValid()) this.leaflet.fitWorld();
    else this.leaflet.fitBounds(bounds, { padding: [24, 24], maxZoom: CLOSEST_FIT, animate: false });
  }
}

// A map in a closed <details> has no size to fit to, so it waits until that opens.
for (const container of document.querySelectorAll("[data-features]")) {
  const draw = () => {
    const view = new MapView(container);
    view.fit(view.show("features", JSON.parse(container.dataset.features)).getBounds());
  };
  const closed = container.closest("details:not([open])");
  if (closed) closed.addEventListener("toggle", draw, { once: true });
  else draw();
}

for (const container of document.querySelectorAll("[data-layer]")) {
  const view = new MapView(container);
  view.keepLoaded("layer", container.dataset.layer);
  view.leaflet.fire("moveend");
}
