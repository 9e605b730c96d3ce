import threading

from counterplay.server.threads import CallThreads
from tests.server.harness import wait_for


def test_calls_beyond_the_threads_wait_and_none_is_lost():
    threads, gate, ran = CallThreads(3), threading.Event(), []

    def call(number):
        gate.wait()
        ran.append((number, threading.get_ident()))
        assert number % 7, "a failure must not cost a thread"

    assert not threads.is_full
    for number in range(50):
        threads.submit(call, number)
    assert threads.is_full
    gate.set()
    wait_for(lambda: len(ran) == 50 and not threads.is_full)
    assert sorted(number for number, _ in ran) == list(range(50))
    assert len({thread for _, thread in ran}) == 3
    threads.shutdown()
