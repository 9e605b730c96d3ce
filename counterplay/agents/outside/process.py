"""A child process that is spoken to in lines, and that cannot hang or outlive its parent."""

import os
import select
import signal
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired

from counterplay.agents.agent import AgentFailedError
from counterplay.agents.outside.deadline import Deadline
from counterplay.errors import NotFoundError, quote

# Leads the child's process group, and kills it when its input closes, as that does however the
# parent ends. Linux's parent-death signal would fire when the thread that started the child ends.
_GUARD = ("/bin/sh", "-c", "read _; kill -s KILL 0")
_CHUNK_BYTES = 2**16
_LONGEST_LINE_BYTES = 2**20
_STDERR_TAIL_BYTES = 4000
# A process closes its pipes a moment before its exit status can be read.
_EXIT_SECONDS = 0.5


class ChildProcess:
    """For one thread at a time."""

    def __init__(self, command: Sequence[str]) -> None:
        with ExitStack() as stack:
            guard = stack.enter_context(
                Popen(_GUARD, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0)
            )
            try:
                child = Popen(
                    command,
                    bufsize=0,
                    stdin=PIPE,
                    stdout=PIPE,
                    stderr=PIPE,
                    process_group=guard.pid,
                )
            except OSError as error:
                raise NotFoundError(
                    "NO_PROGRAM", f"cannot run {quote(command[0])}: {error.strerror}"
                ) from None
            self._child = stack.enter_context(child)
            self._resources = stack.pop_all()
        self._guard = guard
        assert child.stdin
        assert child.stdout
        assert child.stderr
        self._input, self._output = child.stdin.fileno(), child.stdout.fileno()
        self._errors = child.stderr.fileno()
        self._pipes = select.poll()
        for pipe in (self._input, self._output, self._errors):
            os.set_blocking(pipe, False)
        for pipe in (self._output, self._errors):
            self._pipes.register(pipe, select.POLLIN)
        self._unsent = self._received = self._stderr_tail = b""

    @property
    def is_running(self) -> bool:
        return self._child.poll() is None

    def send(self, line: str) -> None:
        """Never blocks: what the pipe cannot take yet goes out during `read_line`."""
        self._unsent += line.encode() + b"\n"
        self._write()

    def read_line(self, deadline: Deadline) -> str:
        while True:
            wait = deadline.next_wait()  # even with a line at hand, to end endless chatter
            if b"\n" not in self._received:
                self._exchange(wait)
            line, newline, rest = self._received.partition(b"\n")
            if newline:
                self._received = rest
                return line.decode(errors="replace").strip()
            if len(line) > _LONGEST_LINE_BYTES:
                raise AgentFailedError("crash", "it wrote over a megabyte with no end of line")

    def kill(self) -> None:
        """Ends it and all that it has started. Unlike the rest, safe from any thread."""
        if self._guard.returncode is None:  # after that, the group's number may be another's
            with suppress(ProcessLookupError, PermissionError):  # macOS, if all in it are dead
                os.killpg(self._guard.pid, signal.SIGKILL)
        self._child.kill()  # it may have left the group

    def close(self) -> None:
        self.kill()
        self._resources.close()

    def _exchange(self, seconds: float) -> None:
        ready = dict(self._pipes.poll(seconds * 1000))
        if self._input in ready:
            self._write()
        if self._errors in ready and not self._read_stderr():
            self._pipes.unregister(self._errors)
        if self._output in ready:
            if not (chunk := os.read(self._output, _CHUNK_BYTES)):
                raise self._crash()
            self._received += chunk
        elif not ready and not self.is_running:  # a process that it started holds the pipes open
            raise self._crash()

    def _write(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            raise self._crash() from None
        if self._unsent:
            self._pipes.register(self._input, select.POLLOUT)
        else:
            with suppress(KeyError):
                self._pipes.unregister(self._input)

    def _read_stderr(self) -> bytes:
        chunk = os.read(self._errors, _CHUNK_BYTES)
        self._stderr_tail = (self._stderr_tail + chunk)[-_STDERR_TAIL_BYTES:]
        return chunk

    def _crash(self) -> AgentFailedError:
        try:
            status = self._child.wait(_EXIT_SECONDS)
        except TimeoutExpired:
            ending = "it closed its input or output"
        else:
            ending = f"it exited with status {status}"
            if status < 0:
                ending = f"it was killed by signal {-status} ({signal.strsignal(-status)})"
        with suppress(BlockingIOError):
            self._read_stderr()
        tail = self._stderr_tail.decode(errors="replace").strip()
        return AgentFailedError("crash", f"{ending}\n{tail}".strip())
