"""The listening gRPC server, with standard health checks and reflection."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc

from counterplay.errors import UnavailableError
from counterplay.protocol import SERVICE_NAME
from counterplay.server.grpc_gate import Gate
from counterplay.server.grpc_handlers import service_handler
from counterplay.server.listening import FLUSH_SECONDS, Interface
from counterplay.server.monitor import Monitor
from counterplay.server.security import Tls, Tokens
from counterplay.server.service import Service
from counterplay.server.threads import CallThreads

# The service holds at most its capacity of threads, so these are for calls on their way in or out.
_SPARE_THREADS = 16
_OPTIONS = (
    # By default, a second server on the same port would silently take half the calls.
    ("grpc.so_reuseport", 0),
    # Past 1,000 calls not yet looked at, gRPC would say CANCELLED, which no client retries.
    ("grpc.server.max_pending_requests", 20_000),
    ("grpc.server.max_pending_requests_hard_limit", 20_000),
)


def _give_own_threads(servicer: object, name: str, count: int) -> None:
    """A method that needs no token neither queues behind a flood nor takes the calls' threads."""
    method: Any = partial(getattr(servicer, name))
    method.experimental_thread_pool = ThreadPoolExecutor(count, name)
    vars(servicer)[name] = method


class GrpcServer:
    """Listens from the moment it is made, and reports NOT_SERVING until it has warmed up."""

    def __init__(
        self,
        service: Service,
        interface: Interface,
        port: int,
        tokens: Tokens,
        tls: Tls | None,
        monitor: Monitor,
    ) -> None:
        self.service = service
        self._threads = threads = CallThreads(service.capacity + _SPARE_THREADS)
        gate = Gate(service_handler(service), tokens, monitor, threads, service.admission)
        self._server = grpc.server(threads, handlers=[gate], options=_OPTIONS)
        self._health = health.HealthServicer()
        _give_own_threads(self._health, "Check", 4)
        self._report(health_pb2.HealthCheckResponse.NOT_SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        mirror = reflection.ReflectionServicer(
            [SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME]
        )
        _give_own_threads(mirror, "ServerReflectionInfo", 16)
        reflection_pb2_grpc.add_ServerReflectionServicer_to_server(mirror, self._server)  # type: ignore[no-untyped-call]
        self.address = _bind(self._server, interface, port, tls)
        self._server.start()

    def warm_up(self) -> None:
        self.service.warm_up()
        self._report(health_pb2.HealthCheckResponse.SERVING)

    def refuse_new_calls(self) -> None:
        self._health.enter_graceful_shutdown()
        self.service.admission.close()

    def stop(self) -> None:
        """Calls still in progress answer with their best move so far."""
        self.refuse_new_calls()
        self.service.admission.stop_calls()
        self._server.stop(FLUSH_SECONDS).wait()
        self._threads.shutdown()

    def _report(self, status: int) -> None:
        for name in ("", SERVICE_NAME):
            self._health.set(name, status)


def _bind(server: grpc.Server, interface: Interface, port: int, tls: Tls | None) -> str:
    interface.listen(port).close()  # gRPC does not say why it cannot bind
    address = interface.address(port)
    if tls is None:
        return interface.address(server.add_insecure_port(address))
    credentials = grpc.ssl_server_credentials([(tls.key, tls.certificate)])
    try:
        return interface.address(server.add_secure_port(address, credentials))
    except RuntimeError:
        raise UnavailableError(
            "CANNOT_LISTEN", "gRPC cannot use this certificate; it takes RSA and ECDSA keys"
        ) from None
