env: seaquest
data:
good:
noop:
seed: 0
train_steps: 100000
encoder: auto
hidden_dim: 128
latent_dim: 32
hidden_dim_inverse: 64
hidden_dim_forward: 128
epochs: 15
updates_per_epoch: 500
batch_size: 256
lr: 0.0017269750238830667
schedule: one_cycle
w_inverse: 3.8133117806249848
w_forward: 1.0015998585383952
w_margin: 1.1089965078282464
margin: 1.5097834238573065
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
