"""Both ways of talking to a worker wait no longer than they are told, whatever it does."""

import socket
import threading

import pytest

from autograder.sandbox.lines import ThreadedLine, line_to
from autograder.sandbox.worker.channel import LENGTH_BYTES, MAX_BYTES


def framed(body):
    return len(body).to_bytes(LENGTH_BYTES) + body


@pytest.fixture(params=[line_to, ThreadedLine])
def ends(request):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        line = request.param(ours.makefile("rb"), ours.makefile("wb"))
        yield line, theirs
        line.close()


def test_messages_in_pieces_and_run_together(ends):
    line, worker = ends
    line.send(b"ask")
    both = framed(b"first") + framed(b"second")
    for at in range(12):
        worker.sendall(both[at : at + 1])
        assert line.receive(0.002) is None
    worker.sendall(both[12:])
    assert line.receive(10) == b"first"
    line.send(b"")
    assert (line.receive(10), worker.recv(9)) == (b"second", b"ask")


def test_a_long_message_waits_for_a_worker_that_does_not_read(ends):
    line, worker = ends
    long = bytes(range(256)) * 20_000
    line.send(long)
    assert line.receive(0.05) is None
    with worker.makefile("rb") as stream:
        threading.Thread(target=lambda: worker.sendall(framed(stream.read(len(long))))).start()
        assert line.receive(30) == long


@pytest.mark.parametrize(
    ("said", "error"),
    [(framed(b"cut short")[:-1], EOFError), ((MAX_BYTES + 1).to_bytes(LENGTH_BYTES), ValueError)],
)
def test_what_is_no_message(ends, said, error):
    line, worker = ends
    line.send(b"")
    worker.sendall(said)
    worker.shutdown(socket.SHUT_WR)
    with pytest.raises(error):
        line.receive(10)
