"""The laws of the noise, and exact probabilities and expectations under them."""
