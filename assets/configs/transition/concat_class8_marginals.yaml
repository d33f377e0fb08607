# Published: no encoder, and a critic for each block.
encoder: false
critics: separate
