"""What the latent space models share."""
