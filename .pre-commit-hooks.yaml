- id: lasso-audit
  name: lasso-audit lint
  description: Prove or refute each relation in notes on the Lasso.
  entry: lasso-audit lint
  language: python
  files: \.tex$
  require_serial: true
