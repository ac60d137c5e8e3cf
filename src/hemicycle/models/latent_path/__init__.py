"""The latent path model: each node follows a smooth path through the latent space."""
