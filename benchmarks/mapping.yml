# The synthetic city of mapping.py. Placeweave and Morph-KGC both run this file.
prefixes:
  ex: https://example.org/city/
  geo: http://www.opengis.net/ont/geosparql#
  pw: https://w3id.org/placeweave/ontology#

mappings:
  cell:
    sources: [[cells.csv~csv]]
    s: ex:cell/$(id)
    po:
      - [a, pw:Region]
      - [rdfs:label, Cell $(id), en~lang]
      - [pw:population, $(population), xsd:integer]
      - [geo:asWKT, $(wkt), geo:wktLiteral]
  category:
    sources: [[categories.csv~csv]]
    s: ex:category/$(name)
    po:
      - [rdfs:label, $(name), en~lang]
  poi:
    sources: [[pois.csv~csv]]
    s: ex:poi/$(id)
    po:
      - [a, pw:PointOfInterest]
      - [rdfs:label, $(name), zh~lang]
      - [pw:address, $(address)]
      - [pw:brand, ex:brand/$(brand)~iri]
      - [pw:inRegion, ex:cell/$(cell)~iri]
      - [pw:rating, $(rating), xsd:decimal]
      - [geo:hasGeometry, ex:poi/$(id)/geometry~iri]
      - p: pw:category
        o:
          - mapping: category
            condition:
              function: equal
              parameters:
                - [str1, $(category)]
                - [str2, $(code)]
  geometry:
    sources: [[pois.csv~csv]]
    s: ex:poi/$(id)/geometry
    po:
      - [geo:asWKT, POINT($(x) $(y)), geo:wktLiteral]
  near:
    sources: [[near.csv~csv]]
    s: ex:cell/$(from)
    po:
      - [pw:near, ex:cell/$(to)~iri]
  flow:
    sources: [[flows.csv~csv]]
    s: ex:flow/$(id)
    po:
      - [a, pw:Flow]
      - [pw:origin, ex:cell/$(from)~iri]
      - [pw:destination, ex:cell/$(to)~iri]
      - [pw:count, $(count), xsd:integer]
