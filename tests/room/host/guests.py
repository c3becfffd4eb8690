"""A player's connection, which keeps all that it is sent."""

import contextlib
import json
import socket
import time

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

PATIENCE = 90


class Guest:
    def __init__(self, port, origin=None, address=None):
        """`address` is only what the Host header says."""
        line = socket.create_connection(("127.0.0.1", port))
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = connect(
            f"ws://{address or f'127.0.0.1:{port}'}/socket",
            sock=line,
            origin=origin,
            max_queue=None,
            open_timeout=PATIENCE,
            close_timeout=1,
        ).__enter__()
        self.heard = []
        self.seq = 0

    def join(self, name="Ada", token=None, **rest):
        self.send("hello", name=name, token=token, **rest)
        self.welcome = self.hear("welcome")
        self.traveler, self.token = self.welcome["traveler"], self.welcome["token"]
        self.seq = self.welcome["seq"]
        return self

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"kind": kind, **fields}))

    def act(self, kind, **fields):
        """Gives the acknowledgement."""
        self.seq += 1
        self.send(kind, seq=self.seq, **fields)
        return self.hear("ack", seq=self.seq)

    def touch(self, target):
        ack = self.act("interact", target=target)
        assert ack["accepted"], ack
        return ack

    def say(self, text):
        self.send("say", text=text)
        self.hear("chat", text=text)

    def hear(self, kind, **fields):
        """The next message of this kind with these fields."""
        wanted = {"kind": kind, **fields}.items()
        return self._listen_until(lambda message: wanted <= message.items())

    def all(self, kind):
        return [message for message in self.heard if message["kind"] == kind]

    def knows(self, kind, **fields):
        """Returns once the latest message of this kind has these fields."""
        latest = self.all(kind)[-1:]
        if latest and fields.items() <= latest[0].items():
            return latest[0]
        return self.hear(kind, **fields)

    def sees(self, label):
        def shows(message):
            return any(look["label"] == label for look in message.get("looks", []))

        if not any(map(shows, self.heard)):
            self._listen_until(shows)

    def closing(self):
        """Reads to the end, and gives the close code."""
        try:
            self._listen_until(lambda message: False)
        except ConnectionClosed as closed:
            return closed.rcvd and closed.rcvd.code

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.close()

    def _listen_until(self, is_wanted):
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, self.heard[-5:]
            self.heard.append(json.loads(self.socket.recv(PATIENCE)))
            if is_wanted(self.heard[-1]):
                return self.heard[-1]
