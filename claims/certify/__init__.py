"""The trusted core: it evaluates formulas and checks certificates, in exact and interval arithmetic, with no solver."""
