# Published: no encoder, and the joint critic alone.
encoder: false
critics: joint
class_gain: 8
context_gain: 2
