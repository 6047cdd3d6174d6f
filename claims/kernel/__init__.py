"""What decides: the exact evaluator and the proof checker. It imports only `claims.core`."""
