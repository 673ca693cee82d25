name: kb

on:
  push:
    branches: [@BRANCH@]
  pull_request:

permissions:
  contents: read

env:
  KB_ROOT: @ROOT@

jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # history tells which cited files have moved
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: @INSTALL@
      - uses: actions/cache@v4
        with:
          path: ~/.cache/kb/*/notes
          key: kb-${{ github.sha }}
          restore-keys: kb-
      - run: kb lint --format github
      - if: github.event_name == 'push'
        run: kb build --out "$RUNNER_TEMP/kb-site"
      - if: github.event_name == 'push'
        uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/kb-site

  publish:
    if: github.event_name == 'push'
    needs: notes
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: kb-pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
