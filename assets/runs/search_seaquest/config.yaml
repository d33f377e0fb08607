env: seaquest
data:
good:
noop:
seed: 0
train_steps: 100000
encoder: auto
hidden_dim: 128
latent_dim: 16
hidden_dim_inverse: 128
hidden_dim_forward: 256
epochs: 15
updates_per_epoch: 250
batch_size: 256
lr: 0.003
schedule: one_cycle
w_inverse: 1.0
w_forward: 1.0
w_margin: 10.0
margin: 1.0
w_still: 5.0
w_move: 2.0
move_margin: 0.5
w_near: 2.0
near_margin: 0.7
w_sparse: 0.03
w_control: 0.0
false_alarm_budget: 1.0
visits: 3
horizon: 32
window: 4
evaluation:
  random_steps: 10000
  good_steps: 20000
  loop_episodes: 400
  policy_episodes: 200
  classic_updates: 250
objective: composite
prune: false
trials: 32
