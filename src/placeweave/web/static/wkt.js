// GeoSPARQL's WKT literals as GeoJSON geometries.

const TYPES = ["Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon"];

/** Null for an empty or malformed literal, and for a CRS other than CRS84 or EPSG:4326. */
export function fromWkt(literal) {
  const [, crs, text] = literal.trim().match(/^(?:<([^>]*)>)?(.*)$/s);
  const latitudeFirst = /EPSG.*\D4326$/.test(crs ?? "");
  if (crs && !latitudeFirst && !crs.endsWith("CRS84")) return null;
  const tokens = (text.toUpperCase().match(/[(),]|[^\s(),]+/g) ?? []).reverse();
  const take = (token) => tokens.at(-1) === token && tokens.pop();

  function list(item) {
    if (!take("(")) throw new SyntaxError(literal);
    const items = [item()];
    while (take(",")) items.push(item());
    if (!take(")")) throw new SyntaxError(literal);
    return items;
  }

  function position() {
    if (tokens.at(-1) === "(") return list(position)[0];
    const numbers = [];
    while (tokens.length && !"(),".includes(tokens.at(-1))) numbers.push(Number(tokens.pop()));
    const [x, y] = latitudeFirst ? [numbers[1], numbers[0]] : numbers;
    if (!(Math.abs(x) <= 360 && Math.abs(y) <= 90)) throw new SyntaxError(literal);
    return [x, y];
  }

  function geometry() {
    const word = tokens.pop();
    take("Z") || take("M") || take("ZM");
    if (word === "GEOMETRYCOLLECTION") return { type: "GeometryCollection", geometries: list(geometry) };
    const type = TYPES.find((name) => name.toUpperCase() === word);
    if (!type) throw new SyntaxError(literal);
    const line = () => list(position);
    const polygon = () => list(line);
    const readers = [position, line, polygon, line, polygon, () => list(polygon)];
    return { type, coordinates: readers[TYPES.indexOf(type)]() };
  }

  try {
    return geometry();
  } catch {
    return null;
  }
}
