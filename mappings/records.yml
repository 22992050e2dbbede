# What any record can say. A build gives these rules tables whose columns are named for the fields
# of placeweave.toml, with IRIs in place of references. A rule whose column is absent does nothing.

mappings:
  record:
    sources: record
    s: $(iri)
    po:
      - [a, $(type)~iri]
      - [prov:wasDerivedFrom, $(source)~iri]
      - [dcterms:identifier, $(id)]
      - [rdfs:label, $(name), $(language)~lang]
      - [skos:prefLabel, $(concept-name), $(language)~lang]
      - [skos:altLabel, $(other-name), $(language)~lang]
      - [skos:inScheme, $(scheme)~iri]
      - [dcterms:description, $(description), $(language)~lang]
      - [rdfs:seeAlso, $(link)~iri]
      - [la:equivalent, $(same-as)~iri]
      - [pw:address, $(address)]
      - [geo:hasGeometry, $(geometry)~iri]

  geometry:
    sources: record
    s: $(geometry)
    po:
      - [a, geo:Geometry]
      - [geo:asWKT, $(wkt), geo:wktLiteral]

  own-property:
    sources: own-property
    s: $(iri)
    po:
      - [$(property), $(resource)~iri]
      - [$(property), $(text), $(language)~lang]
      - p: $(property)
        o: { value: $(typed), datatype: $(datatype) }

  source:
    sources: source
    s: $(iri)
    po:
      - [a, $(type)~iri]
      - [rdfs:label, $(title)]
      - [dcterms:description, $(description)]
      - [dcterms:publisher, $(publisher)]
      - [dcterms:license, $(licence)~iri]
      - [dcterms:rights, $(rights)]
      - [dcterms:source, $(url)~iri]
      - [pw:yields, $(yields)~iri]
      - [pw:threshold, $(threshold), xsd:decimal]
