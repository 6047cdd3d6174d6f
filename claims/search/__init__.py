"""Looks for counterexamples. A bug here may lose one; it cannot make one, since `claims.kernel` judges them all."""
