"""The dynamic Bayesian network that labels each pixel as target or background."""
