"""The pool of child processes, with real children."""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from math import inf

import pytest

from catalog.readers.openlineage.intake import read_arrivals
from catalog.runtime.children.pool import MAX_IDLE, BusyError, LateError, Pool, StoppedError
from catalog.runtime.read_ahead import read_ahead
from tests.commands.test_backlog import living
from tests.commands.test_platforms import ROOT
from tests.support.events import event
from tests.support.server import wait_until

PUPPET = "tests.support.puppet"
PID, ENDLESS = "os.getpid()", "all(iter(lambda: 1, 0))"
# Starts a child on the request that it is given, and waits to be killed.
PARENT = f"""
import sys
from catalog.runtime.children.pool import Pool
sys.path.append("{ROOT}")
with Pool("The puppet", "{PUPPET}").child() as child:
    child.send(sys.argv[1].encode())
    print(child.receive().decode(), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def new_pool():
    pools = []

    def make(**options):
        pools.append(Pool("The puppet", PUPPET, **options))
        return pools[-1]

    yield make
    for pool in pools:
        pool.stop()


def ask(pool, expression, seconds=inf):
    with pool.child() as child:
        child.allow(seconds)
        child.send(expression.encode())
        return child.receive().decode()


def test_a_child_serves_again_unless_its_caller_failed(new_pool):
    pool = new_pool()
    first = ask(pool, PID)
    assert ask(pool, PID) == first
    with pytest.raises(KeyError), pool.child():
        raise KeyError
    assert not living("-p", first)
    assert ask(pool, PID) != first


def test_messages_arrive_whole_whatever_a_child_prints(new_pool):
    text = "é\r\n" * 500_000
    assert ask(new_pool(), f"os.write(1, b'noise') and {text!r}") == text


def test_a_child_that_is_late_is_told_from_one_that_crashed(new_pool):
    pool = new_pool()
    with pytest.raises(LateError):
        ask(pool, ENDLESS, seconds=0.1)
    with pytest.raises(StoppedError, match="The puppet's process has stopped"):
        ask(pool, "os._exit(1)", seconds=600)
    assert ask(pool, "6 * 7") == "42"


def test_the_deadline_ends_a_send_to_a_child_that_does_not_listen(new_pool):
    with new_pool().child() as child:
        child.send(ENDLESS.encode())
        child.allow(0.1)
        for step in (lambda: child.send(bytes(10_000_000)), child.check_time):
            with pytest.raises(LateError):
                step()


def test_a_child_that_died_while_idle_is_replaced(new_pool):
    pool = new_pool()
    os.kill(int(ask(pool, PID)), signal.SIGKILL)
    wait_until(lambda: not pool._own().idle[0].is_alive, "the child to die")
    assert ask(pool, "6 * 7") == "42"


def test_an_idle_child_is_retired_with_its_thread(new_pool):
    before = set(threading.enumerate())
    pid = ask(new_pool(idle_seconds=0.1), PID)
    wait_until(lambda: set(threading.enumerate()) <= before, "the child's thread to end")
    assert not living("-p", pid)


def test_only_a_few_idle_children_are_kept(new_pool):
    pool = new_pool()

    def nested(count):
        with pool.child() as child:
            child.send(PID.encode())
            return [child.receive().decode(), *(nested(count - 1) if count > 1 else [])]

    assert len(living("-p", ",".join(nested(MAX_IDLE + 1)))) == MAX_IDLE


def test_only_so_many_run_at_once(new_pool):
    pool = new_pool(max_at_once=1)
    with pool.child(), pytest.raises(BusyError), pool.child(wait_seconds=0):
        pass
    assert ask(pool, "6 * 7") == "42"


def test_a_fork_has_its_own_children_and_turns(new_pool):
    pool, fork = new_pool(max_at_once=1), multiprocessing.get_context("fork")
    first, answers = ask(pool, PID), fork.Queue()

    def answer_in_a_fork():
        process = fork.Process(target=lambda: answers.put(ask(pool, PID)), daemon=True)
        process.start()
        return answers.get(timeout=120)

    assert answer_in_a_fork() != first
    with pool.child():
        assert answer_in_a_fork() != first
    assert ask(pool, PID) == first


def test_a_child_that_cannot_start_says_so_and_frees_its_turn():
    pool = Pool("The ghost", "tests.support.no_such_module", max_at_once=1)
    for _ in range(2):
        with pytest.raises(RuntimeError, match="The ghost's process did not start"), pool.child(0):
            pass


@pytest.mark.parametrize(
    "work",
    ["0", f"loop.end_after(1), {ENDLESS}", f"loop.end_after(1, of_processor_time=True), {ENDLESS}"],
)
def test_a_child_ends_when_its_parent_is_killed(work):
    command = [sys.executable, "-c", PARENT, f"parent.send(b'%d' % {PID}), {work}"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as parent:
        pid = str(int(parent.stdout.readline()))
        parent.kill()
    wait_until(lambda: not living("-p", pid), "the child to end")


def test_a_childs_own_timers_stop_with_its_answer(new_pool):
    pool = new_pool()
    ask(pool, "loop.end_after(600), loop.end_after(600, of_processor_time=True)")
    timers = "[__import__('signal').getitimer(n)[0] for n in range(3)]"
    assert ask(pool, timers) == "[0.0, 0.0, 0.0]"


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems may refuse the limit.")
def test_a_child_can_limit_its_memory(new_pool, capfd):
    pool, allocation = new_pool(), "len(bytes(2**28))"
    assert ask(pool, allocation) == str(2**28)
    with pytest.raises(StoppedError):
        ask(pool, f"loop.limit_memory(2**27) or {allocation}")
    assert "MemoryError" in capfd.readouterr().err


def test_events_read_ahead_are_those_read_here_in_order():
    batches = [[json.dumps(event(f"j{n}", "a", "b")).encode(), b"{"] * 300 for n in range(5)]
    assert list(read_ahead(iter(batches), 10_000)) == [read_arrivals(x, 10_000) for x in batches]
