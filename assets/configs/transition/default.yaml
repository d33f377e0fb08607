# What `train transition` trains when no recipe is named: encoder_shared_state.
encoder: true
critics: shared
