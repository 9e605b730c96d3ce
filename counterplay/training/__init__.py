"""What produces checkpoints."""
