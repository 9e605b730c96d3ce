"""Hearts for four seats: one hand, with passing and shooting the moon."""
