# The contemporary layer: points of interest, profiles, flows and observations.

mappings:
  commerce:
    sources: record
    s: $(iri)
    po:
      - [pw:category, $(category)~iri]
      - [pw:subcategory, $(subcategory)~iri]
      - [pw:subcategoryOf, $(subcategory-of)~iri]
      - [pw:brand, $(brand)~iri]

  measured:
    sources: record
    s: $(iri)
    po:
      - [pw:dimension, $(dimension)]
      - [pw:unit, $(unit)]

  region:
    sources: region
    s: $(region)
    po:
      - [pw:landUse, $(use)~iri]
      - [pw:demographicProfile, $(demographics)~iri]
      - [pw:occupationalProfile, $(occupations)~iri]
      - [pw:flowsTo, $(flow)~iri]
      - [pw:worksIn, $(commuting)~iri]
      - [pw:visitedFrom, $(visit)~iri]

  profile:
    sources: profile
    s: $(iri)
    po:
      - [a, pw:Profile]
      - [pw:profileOf, $(region)~iri]
      - [pw:group, $(group)~iri]
      - [pw:count, $(count), xsd:decimal]
      - [pw:share, $(share), xsd:decimal]
      - [prov:wasDerivedFrom, $(source)~iri]

  flow:
    sources: flow
    s: $(iri)
    po:
      - [a, $(type)~iri]
      - [pw:origin, $(origin)~iri]
      - [pw:destination, $(destination)~iri]
      - [pw:count, $(count), xsd:decimal]
      - [prov:wasDerivedFrom, $(source)~iri]

  observation:
    sources: observation
    s: $(iri)
    po:
      - [a, sosa:Observation]
      - [sosa:hasFeatureOfInterest, $(region)~iri]
      - [sosa:observedProperty, $(indicator)~iri]
      - [sosa:hasSimpleResult, $(result), xsd:decimal]
      - [pw:year, $(year), xsd:integer]
      - [prov:wasDerivedFrom, $(source)~iri]
