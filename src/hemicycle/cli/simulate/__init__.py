"""The `simulate` commands: a file a model."""
