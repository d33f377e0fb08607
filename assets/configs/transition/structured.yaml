# Generators that give a smooth path in time, affine in the scene; the class only chooses among the centres.
trend: true
trend_degree: 7
latent: 8
sigma_scale: 0.05
generator_width: 115
preference_lr: 0.01

real_loss: l1
real_weight: 10

# Without marginal critics, some paths change sides halfway and cross the obstacle.
critics: separate
joint_width: 128
marginal_width: 32
energy_weight: 10

steps: 6000
generator_lr: 1e-3
generator_momentum: 0.5
critic_lr: 3e-3
prior_lr: 0.02
hold: 0.4
final_rate: 0.02
ema: 0.99
