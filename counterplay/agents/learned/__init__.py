"""Tables and linear functions of features: one compiled model for playing and for learning."""
