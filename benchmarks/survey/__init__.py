"""Each path that a user calls, small and large, beside its peer or its bare kernel."""
