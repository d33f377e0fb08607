# For a file of transitions, where the prediction matters: the published networks, held closer to the real rows.
control: true
latent: 8
sigma_scale: 0.1
offset_bound: 10
real_loss: l1
real_weight: 20

critics: joint
joint_width: 128

steps: 12000
generator_lr: 1e-3
generator_momentum: 0.8
critic_lr: 3e-3
prior_lr: 0.005
hold: 0.3
final_rate: 0.02
