# For sprites on a still background. One keypoint learns to follow whatever moves as the actions say.
encoder: keypoint
hidden_dim: 32
w_control: 1.0
w_margin: 0.0
w_still: 0.0
w_move: 0.0
w_near: 0.0
w_sparse: 0.0
lr: 1e-2
batch_size: 128
updates_per_epoch: 100
train_steps: 40_000
evaluation:
  random_steps: 5_000
  good_steps: 15_000
  loop_episodes: 200
  policy_episodes: 40
