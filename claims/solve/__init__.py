"""Proposes solutions and certificates. Nothing here is trusted: `claims.certify` checks all of it."""
