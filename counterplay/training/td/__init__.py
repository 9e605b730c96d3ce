"""Learning from play. A method is a choice of target, exploration rule and representation."""
