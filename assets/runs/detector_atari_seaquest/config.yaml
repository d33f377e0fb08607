env: atari-seaquest
data:
good:
noop:
seed: 0
train_steps: 40000
encoder: keypoint
hidden_dim: 32
latent_dim: 16
hidden_dim_inverse: 128
hidden_dim_forward: 256
epochs: 15
updates_per_epoch: 100
batch_size: 128
lr: 0.01
schedule: one_cycle
w_inverse: 1.0
w_forward: 1.0
w_margin: 0.0
margin: 1.0
w_still: 0.0
w_move: 0.0
move_margin: 0.5
w_near: 0.0
near_margin: 0.7
w_sparse: 0.0
w_control: 1.0
false_alarm_budget: 1.0
visits: 3
horizon: 32
window: 4
evaluation:
  random_steps: 5000
  good_steps: 15000
  loop_episodes: 200
  policy_episodes: 40
  classic_updates: 0
