"""Training, evaluating, verifying and auditing the transition GAN."""
