name: CI

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 3 * * 1"

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: bash .ci/run

  versions:
    name: ${{ matrix.resolution }} versions on Python ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.11", resolution: lowest-direct }
          - { python: "3.x", resolution: highest }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - run: pip install uv
      - run: uv venv --python python
      - run: uv pip install --resolution ${{ matrix.resolution }} --editable '.[test]'
      - run: .venv/bin/lasso-audit gate
      - run: .venv/bin/pytest -n auto

  thorough:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 240
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: sudo apt-get update
      - run: >-
          sudo apt-get install --yes --no-install-recommends
          texlive-latex-base texlive-latex-recommended texlive-latex-extra texlive-science
      - run: bash .ci/run --audit-profile=thorough --hypothesis-seed="$GITHUB_RUN_NUMBER"
