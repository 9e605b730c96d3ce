"""Agents that think in another process: engines, servers, OpenSpiel's bots and users' files."""
