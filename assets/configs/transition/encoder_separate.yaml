# Published: an encoder, and a critic for each block.
encoder: true
critics: separate
