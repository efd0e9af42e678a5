"""What the front ends share: the inputs of a model, the refusal of one, and the command line."""
