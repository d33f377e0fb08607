# Inverse model, forward model and a contrastive margin, and nothing else.
margin: 1.0
w_margin: 10.0
w_inverse: 1.0
w_forward: 1.0
w_still: 0.0
w_move: 0.0
w_near: 0.0
w_sparse: 0.0
lr: 3e-3
schedule: constant
latent_dim: 16
hidden_dim_inverse: 128
hidden_dim_forward: 256
batch_size: 256
epochs: 15
updates_per_epoch: 250
evaluation:
  classic_updates: 0
encoder: auto
