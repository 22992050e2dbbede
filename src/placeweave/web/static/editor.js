// The query page: YASGUI, tied to this site's endpoint, ontology and pages.

import { MapView, element } from "./map.js";
import { fromWkt } from "./wkt.js";

const WKT = "http://www.opengis.net/ont/geosparql#wktLiteral";
const MOST_DRAWN = 10000;

const container = document.getElementById("editor");
const settings = JSON.parse(container.dataset.settings);
const endpoint = new URL(settings.endpoint, location).href;
const pageOf = (iri) => `${settings.resource}?${new URLSearchParams({ iri })}`;

// YASGUI's own completers ask a service on the web, or offer a list that anyone could add to.
function completeFromOntology() {
  const { Yasqe } = Yasgui;
  const prefixes = Object.entries(settings.prefixes).map(([name, iri]) => `${name}: <${iri}>`);
  const lists = { prefixes, class: settings.classes, property: settings.properties };
  for (const [name, terms] of Object.entries(lists)) {
    const local = { get: () => terms, bulk: true, autoShow: true, persistenceId: null };
    Object.assign(Yasqe.Autocompleters[name], local);
  }
}

/** A geometry is taken for that of the nearest IRI to its left, whose name follows that IRI. */
function feature(cells, position) {
  const owner = cells.slice(0, position).findLastIndex(({ type }) => type === "uri");
  const iri = cells[owner]?.value;
  const [label = iri, ...others] = [...cells.slice(owner + 1), ...cells.slice(0, owner + 1)]
    .filter(({ type, datatype }) => type === "literal" && datatype !== WKT)
    .map(({ value }) => value);
  const properties = { label, note: others.join(" · "), href: iri && pageOf(iri), role: "site" };
  return { type: "Feature", geometry: fromWkt(cells[position].value), properties };
}

function features(results) {
  // In a graph, a geometry belongs to the subject.
  const names = (results.getVariables() ?? []).filter((name) => name !== "predicate");
  return (results.getBindings() ?? []).flatMap((row) => {
    const cells = names.flatMap((name) => row[name] ?? []);
    return cells.flatMap(({ datatype }, position) => (datatype === WKT ? feature(cells, position) : []));
  });
}

/** Puts a map above the results whenever they hold WKT. */
function mapResults(yasr) {
  let view;
  yasr.on("draw", () => {
    view?.leaflet.remove();
    view = null;
  });
  yasr.on("drawn", () => {
    const all = yasr.results.hasError() ? [] : features(yasr.results);
    const drawn = all.filter(({ geometry }) => geometry).slice(0, MOST_DRAWN);
    if (drawn.length < all.length) {
      const note = `The map shows ${drawn.length} of ${all.length} geometries. It draws up to ${MOST_DRAWN}, in CRS84 or EPSG:4326.`;
      yasr.resultsEl.prepend(element("p", { className: "quiet" }, note));
    }
    if (!drawn.length) return;
    const frame = element("div", { className: "map", role: "region", ariaLabel: "Map of the results" });
    const { backdrop, tiles = "", credit = "" } = container.dataset;
    Object.assign(frame.dataset, { backdrop, tiles, credit });
    yasr.resultsEl.prepend(frame);
    view = new MapView(frame);
    view.fit(view.show("results", drawn).getBounds());
  });
}

// YASGUI has no setting for either of these, and package.json holds it at one version.
class ResultsTable extends Yasgui.Yasr.plugins.table {
  /** An IRI leads to its page here, wherever the IRI itself points. */
  getUriLinkFromBinding({ value }, prefixes = {}) {
    const [prefix, start] = Object.entries(prefixes).find(([, iri]) => value.startsWith(iri)) ?? [];
    let text = value.startsWith(settings.base) ? `…/${value.slice(settings.base.length)}` : value;
    if (start) text = `${prefix}:${value.slice(start.length)}`;
    return element("a", { className: "iri", href: pageOf(value), title: value }, text).outerHTML;
  }

  /** Values are sorted and filtered as text or numbers, and never read as HTML. */
  getColumns() {
    const [rowNumbers, ...columns] = super.getColumns();
    const key = ({ value = "" }) => element("span", {}, value).innerHTML;
    const keyed = ({ render, ...column }) => ({
      ...column,
      render: (cell, use) => (use === "display" ? render(cell, use) : key(cell)),
    });
    return [rowNumbers, ...columns.map(keyed)];
  }
}

Yasgui.Yasr.registerPlugin("table", ResultsTable);
completeFromOntology();
Object.assign(Yasgui.Yasqe.defaults, { value: settings.first });
Object.assign(Yasgui.Yasqe.defaults.requestConfig, { endpoint });
const yasgui = new Yasgui(container, {
  autofocus: false,
  requestConfig: { endpoint },
  endpointCatalogueOptions: { getData: () => [] },
  persistenceId: `placeweave ${endpoint}`,
  // An answer kept from an earlier visit could be that of an earlier release.
  yasr: { prefixes: settings.prefixes, maxPersistentResponseSize: 0 },
  // A shared link brings a query, and no say in where or how it is sent.
  populateFromUrl: (tab) => ({ ...tab, requestConfig: { ...Yasgui.defaults.requestConfig, endpoint } }),
});

const mapped = new WeakSet();
function watch(tab) {
  const yasr = tab.getYasr();
  if (!mapped.has(yasr)) mapResults(yasr);
  mapped.add(yasr);
}
yasgui.on("queryResponse", (_, tab) => watch(tab));

function open(name, query) {
  const same = Object.values(yasgui._tabs).find((tab) => tab.getPersistedJson().yasqe.value === query);
  const defaults = Yasgui.Tab.getDefaults(yasgui);
  const tab = same ?? yasgui.addTab(true, { ...defaults, name, yasqe: { value: query } });
  yasgui.selectTabId(tab.getId());
  // The results pane reports a failure.
  tab.query().catch(() => {});
}

document.getElementById("examples")?.addEventListener("submit", (event) => {
  event.preventDefault();
  const name = event.target.elements.example.value;
  open(name, settings.examples[name]);
});
if (settings.opened) {
  history.replaceState(null, "", location.pathname);
  open(settings.opened.name, settings.opened.query);
}
