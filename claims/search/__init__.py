"""Looks for counterexamples. A bug here may lose one; it cannot make one, since `claims.certify` judges them all."""
