# For a file of transitions, where the prediction matters: the published layout, held closer to the real rows.
control: true
smooth: true
# Wide offsets let E rely on few centres. With many, its predictions are a patchwork that responds badly to the action.
centres: 256
latent: 16
sigma_scale: 0.25
offset_bound: 10
real_loss: l1
real_weight: 20

critics: joint
joint_width: 128
energy_weight: 3

steps: 6000
generator_lr: 1e-3
generator_momentum: 0.8
critic_lr: 3e-3
prior_lr: 0.005
hold: 0.3
final_rate: 0.02
