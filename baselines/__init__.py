"""The shallow models that the extreme-conditions study sets against VGG-6."""
