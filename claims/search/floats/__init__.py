"""The float guide: formulas on whole populations of problems, and evolution over them. It decides nothing."""
