"""Ways to choose instances of facts. A poor choice may lose a proof, and can never make one."""
