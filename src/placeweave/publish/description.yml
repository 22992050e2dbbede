# A release in VoID and DCAT, from the tables that description.py makes.
prefixes:
  format: http://www.w3.org/ns/formats/
  media: https://www.iana.org/assignments/media-types/

mappings:
  document:
    sources: dataset
    s: $(document)
    po:
      - [a, void:DatasetDescription]
      - [dcterms:title, $(title)]
      - [foaf:primaryTopic, $(iri)~iri]

  catalogue:
    sources: dataset
    s: $(catalogue)
    po:
      - [a, dcat:Catalog]
      - [dcterms:title, $(title)]
      - [dcterms:description, $(description)]
      - [dcat:dataset, $(iri)~iri]
      - [dcat:service, $(service)~iri]

  dataset:
    sources: dataset
    s: $(iri)
    po:
      - [a, [void:Dataset, dcat:Dataset]]
      - [dcterms:title, $(title)]
      - [dcterms:description, $(description)]
      - [dcterms:license, $(licence)~iri]
      - [dcterms:issued, $(created), xsd:dateTime]
      - [dcterms:spatial, $(area)~iri]
      - [dcat:version, $(release)]
      - [[dcat:landingPage, foaf:homepage], $(home)~iri]
      - [void:uriSpace, $(base)]
      - [void:sparqlEndpoint, $(endpoint)~iri]
      - [void:feature, [format:N-Triples~iri, format:Turtle~iri, format:JSON-LD~iri]]
      - [void:vocabulary, $(vocabularies)~iri]
      - [void:triples, $(triples)]
      - [void:entities, $(entities)]
      - [void:dataDump, $(dump)~iri]

  area:
    sources: dataset
    s: $(area)
    po:
      - [a, dcterms:Location]
      - [dcat:bbox, $(box), geo:wktLiteral]

  service:
    sources: dataset
    s: $(service)
    po:
      - [a, dcat:DataService]
      - [dcterms:title, SPARQL endpoint, en~lang]
      - [dcterms:conformsTo, "https://www.w3.org/TR/sparql11-protocol/~iri"]
      - [[dcat:endpointURL, dcat:endpointDescription], $(endpoint)~iri]
      - [dcat:servesDataset, $(iri)~iri]

  creator:
    sources: creators
    s: $(iri)
    po:
      - [a, foaf:Agent]
      - [foaf:name, $(name)]

  class:
    sources: classes
    s: $(iri)
    po:
      - [a, void:Dataset]
      - [void:class, $(term)~iri]
      - [void:entities, $(count)]

  property:
    sources: properties
    s: $(iri)
    po:
      - [a, void:Dataset]
      - [void:property, $(term)~iri]
      - [void:triples, $(count)]

  linkset:
    sources: linksets
    s: $(iri)
    po:
      - [a, void:Linkset]
      - [void:subjectsTarget, $(dataset)~iri]
      - [void:objectsTarget, $(target)~iri]
      - [void:linkPredicate, $(term)~iri]
      - [void:triples, $(count)]

  target:
    sources: linksets
    s: $(target)
    po:
      - [a, void:Dataset]
      - [void:uriSpace, $(space)]

  distribution:
    sources: dumps
    s: $(iri)
    po:
      - [a, dcat:Distribution]
      - [dcterms:title, $(title), en~lang]
      - [dcterms:license, $(licence)~iri]
      - [[dcat:accessURL, dcat:downloadURL], $(url)~iri]
      - [dcat:mediaType, $(media_type)~iri]
      - [dcat:compressFormat, media:application/gzip~iri]
      - [dcat:byteSize, $(bytes), xsd:nonNegativeInteger]
      - [spdx:checksum, $(checksum)~iri]

  checksum:
    sources: dumps
    s: $(checksum)
    po:
      - [a, spdx:Checksum]
      - [spdx:algorithm, spdx:checksumAlgorithm_sha256~iri]
      - [spdx:checksumValue, $(sha256), xsd:hexBinary]

  # What ties each of the above to the dataset.
  creators: {sources: creators, s: $(dataset), po: [[dcterms:creator, $(iri)~iri]]}
  classes: {sources: classes, s: $(dataset), po: [[void:classPartition, $(iri)~iri]]}
  properties: {sources: properties, s: $(dataset), po: [[void:propertyPartition, $(iri)~iri]]}
  linksets: {sources: linksets, s: $(dataset), po: [[void:subset, $(iri)~iri]]}
  dumps: {sources: dumps, s: $(dataset), po: [[dcat:distribution, $(iri)~iri]]}
