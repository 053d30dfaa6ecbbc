version: 2
sources:
  - name: desk
    schema: raw
    tables:
      - name: members
        description: Everyone who holds a card.
        columns:
          - name: email
            config: {tags: [pii]}
      - name: loans
        identifier: loan_records
groups:
  - name: finance
    owner: {name: Finance}
models:
  - name: fines
    description: What each member owes.
    config: {group: finance, tags: [daily]}
    columns:
      - name: fine
        description: One coin for each day late.
        data_tests: [not_null]
  - name: districts
    latest_version: 2
    versions: [{v: 1}, {v: 2}]
exposures:
  - name: fines_board
    label: Fines by district
    type: dashboard
    owner: {name: Front desk}
    depends_on: ["ref('districts')"]
