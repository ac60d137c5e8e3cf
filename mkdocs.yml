site_name: Hemicycle
theme:
  name: readthedocs
  highlightjs: false
nav:
  - index.md
  - data.md
  - formats.md
  - Methods:
      - polarization.md
      - paths.md
      - regimes.md
      - key-figures.md
      - spectrum.md
  - sampling.md
  - large.md
  - comparison.md
  - replication.md
  - benchmarks.md
  - api.md
  - architecture.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: { warnings: false }
            heading_level: 3
            inherited_members: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false
