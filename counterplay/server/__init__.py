"""Hosts agents. `service` answers requests on any transport, and `grpc_server` is one."""
