- id: lasso-audit
  name: lasso-audit lint
  description: Prove or refute each relation in notes on the Lasso.
  entry: lasso-audit lint --changed
  language: python
  files: (?i)(\.(tex|ltx|rtex|sty|cls|rnw|snw|md|markdown|mdx|myst|rmd|qmd|ipynb)|(^|/)lasso-audit\.toml)$
  require_serial: true
  verbose: true  # a suspect or an unread link does not fail the hook, and is shown all the same
