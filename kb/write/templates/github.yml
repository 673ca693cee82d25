name: kb

on:
  push:
    branches: [@BRANCH@]
  pull_request:

permissions:
  contents: read

env:
  KB_ROOT: @ROOT@
  KB_BASE: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.before }}

jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # Annotations go by the lines of the branch, not of the merge that GitHub would check out.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0 # recall and lint read the history
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install kb
        env:
          KB_INSTALL_TOKEN: ${{ secrets.KB_INSTALL_TOKEN }} # only for a private copy of kb
        run: |
          @INSTALL@
      - uses: actions/cache@v5
        with:
          path: ~/.cache/kb
          key: kb-${{ github.sha }}
          restore-keys: kb-
      - name: Lint the notes
        run: kb lint --format github
      - name: Check the added lines
        if: ${{ !cancelled() }}
        run: |
          @KNOWN_BASE@
          kb check ${KB_BASE:+--base "$KB_BASE"} --format github
      - name: Recall lessons
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        continue-on-error: true
        timeout-minutes: 10
        run: |
          kb recall --base "$KB_BASE" --format github || true
          kb recall --base "$KB_BASE" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
      - name: Build the site
        if: github.event_name == 'push' && vars.KB_PUBLISH == 'true'
        run: kb build --out "$RUNNER_TEMP/kb-site"
      - if: github.event_name == 'push' && vars.KB_PUBLISH == 'true'
        uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/kb-site

  # Pages is public, even from a private repository. So nothing is published until you set the
  # repository variable KB_PUBLISH to true.
  publish:
    if: github.event_name == 'push' && vars.KB_PUBLISH == 'true'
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
        uses: actions/deploy-pages@v5
