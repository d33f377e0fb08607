# The defaults of train/detector/config.py: the classic losses, plus terms that hold a waiting agent's point still,
# keep neighbouring states apart, and drop the inputs that the agent does not control.
encoder: auto
