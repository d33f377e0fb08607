# Published: an encoder, and one critic for both the state and the next state.
encoder: true
critics: shared
