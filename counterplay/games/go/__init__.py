"""Go with area scoring and positional superko."""
