"""Proposes solutions and certificates. Nothing here is trusted: `claims.kernel` checks all of it."""
