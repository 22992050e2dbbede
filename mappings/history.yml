# The historical layer: roles, events, periods, tags and dates.

mappings:
  people:
    sources: record
    s: $(iri)
    po:
      - [pw:associatedWith, $(person)~iri]
      - [pw:architect, $(architect)~iri]
      - [pw:sculptor, $(sculptor)~iri]
      - [pw:builder, $(builder)~iri]
      - [pw:founder, $(founder)~iri]
      - [pw:patron, $(patron)~iri]
      - [pw:owner, $(owner)~iri]
      - [pw:resident, $(resident)~iri]
      - [pw:commemorates, $(commemorates)~iri]
      - [pw:participant, $(participant)~iri]
      - [pw:birthplace, $(birthplace)]
      - [pw:occupation, $(occupation)]

  themes:
    sources: record
    s: $(iri)
    po:
      - [pw:tookPlaceAt, $(place)~iri]
      - [pw:period, $(period)~iri]
      - [pw:tag, $(tag)~iri]
      - [pw:style, $(style)~iri]
      - [skos:broader, $(broader)~iri]
      - [skos:related, $(related)~iri]

  dates:
    sources: record
    s: $(iri)
    po:
      - [pw:date, $(date), edtf:EDTF]
      - [pw:dateAsWritten, $(date-wording)]
      - [pw:born, $(born), edtf:EDTF]
      - [pw:bornAsWritten, $(born-wording)]
      - [pw:died, $(died), edtf:EDTF]
      - [pw:diedAsWritten, $(died-wording)]
      - [pw:designated, $(designated), edtf:EDTF]
      - [pw:designatedAsWritten, $(designated-wording)]
      - [pw:designationYear, $(designation-year), xsd:integer]
      - [pw:earliestYear, $(earliest), xsd:integer]
      - [pw:latestYear, $(latest), xsd:integer]
