"""All that a verdict trusts, with the reader in `claims.syntax`. It imports no solver."""
