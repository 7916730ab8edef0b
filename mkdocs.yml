site_name: classlab
use_directory_urls: false
exclude_docs: "*.py"
theme: {name: readthedocs, highlightjs: false}
validation: {anchors: warn, omitted_files: warn, unrecognized_links: warn}
nav:
  - index.md
  - Guide:
      - first-study.md
      - verdict.md
      - data.md
      - dependent-cases.md
      - probabilities.md
      - models.md
  - Worked examples:
      - screening.md
      - what-matters.md
      - hand-over.md
      - recordings.md
      - archives.md
  - Going further:
      - configuration.md
      - tuning.md
      - results.md
      - clusters.md
      - plugins.md
  - Methods:
      - methods/tables.md
      - methods/series-features.md
      - methods/representation.md
      - methods/sequences.md
      - methods/svm.md
      - reproduction.md
  - Look-up:
      - glossary.md
      - reference.md
      - benchmarks.md
      - architecture.md
