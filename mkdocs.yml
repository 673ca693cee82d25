site_name: kb example

theme:
  name: material
  font: false
  icon:
    logo: material/notebook-outline
  features: [content.code.copy, toc.follow]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Switch to dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Switch to light mode}

plugins:
  - kb

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences

# The kb plugin puts its own pages in front of these.
nav:
  - Manual:
      - start.md
      - adopting.md
      - writing.md
      - triggers.md
      - note-format.md
      - lesson-shapes.md
      - recall.md
      - search.md
      - checks.md
      - audit.md
      - sharing.md
      - ci.md
      - publishing.md
      - markdown.md
      - agents.md
      - editors.md
      - upgrading.md
      - commands.md
      - rules.md
      - settings.md
      - python.md
      - architecture.md
      - performance.md
