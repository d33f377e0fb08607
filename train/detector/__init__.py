"""Train the loop detector, calibrate it and judge it."""
