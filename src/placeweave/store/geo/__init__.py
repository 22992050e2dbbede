"""GeoSPARQL: geometry literals, the functions on them, and a spatial index behind those."""
