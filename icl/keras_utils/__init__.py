"""The parts of a Keras training: start-up, seeding, batching, callbacks and output decoding."""
