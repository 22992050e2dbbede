# Accepted authority links, each with its SSSOM record, and the IRIs that merges have replaced.
# The reviewer's name stays in the project's own file.

mappings:
  equivalent:
    sources: link
    s: $(subject)
    po:
      - [la:equivalent, $(target)~iri]

  link:
    sources: link
    s: $(iri)
    po:
      - [a, pw:AuthorityLink]
      - [rdfs:label, $(title)]
      - [owl:annotatedSource, $(subject)~iri]
      - [owl:annotatedProperty, la:equivalent~iri]
      - [owl:annotatedTarget, $(target)~iri]
      - [sssom:subject_label, $(spelling)]
      - [sssom:object_label, $(heading)]
      - [sssom:mapping_justification, $(justification)~iri]
      - [sssom:confidence, $(probability), xsd:double]
      - [sssom:object_source_version, $(version)]
      - [pw:evidence, $(evidence)]
      - [dcterms:created, $(date), xsd:date]
      - [dcterms:isPartOf, $(linkset)~iri]

  linkset:
    sources: link
    s: $(linkset)
    po:
      - [a, void:Linkset]
      - [rdfs:label, Links to $(authority)]
      - [void:linkPredicate, la:equivalent~iri]
      - [void:triples, $(size), xsd:integer]

  stand-in:
    sources: link
    s: $(stand-in)
    po:
      - [a, pw:AuthorityRecord]
      - [rdfs:label, $(heading)]
      - [dcterms:identifier, $(id)]
      - [dcterms:source, $(authority)]

  merge:
    sources: merge
    s: $(old)
    po:
      - [dcterms:isReplacedBy, $(new)~iri]
