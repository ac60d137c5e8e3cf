"""Arrays in and out, with no labels: the dyad kernel and the sampler."""
