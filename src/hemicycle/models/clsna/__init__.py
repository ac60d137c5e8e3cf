"""The coevolving latent space network with attractors."""
