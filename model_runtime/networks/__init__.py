"""The three trained models: pose proposal, shape autoencoder and latent denoiser."""
