"""How each method in `recognizer.methods` is fitted."""
