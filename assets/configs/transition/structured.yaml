# Generators that give a smooth path in time, affine in the scene; the class only chooses among the centres.
trend: true
latent: 8
sigma_scale: 0.05
generator_width: 112
preference_lr: 0.003

offset_bound: 3
real_loss: l1
real_weight: 10

critics: joint
joint_width: 128

steps: 8000
generator_lr: 1e-3
generator_momentum: 0.5
critic_lr: 3e-3
prior_lr: 0.02
hold: 0.4
final_rate: 0.02
ema: 0.99
