import time

import pytest

from handoff.records import inbox
from handoff.records.inbox import Imap
from intake.fetch import imap


class Client:
    """A folder of five messages, in which the server refuses the damaged ones."""

    def __init__(self, *damaged):
        self.damaged = set(damaged)

    def search(self, _criteria):
        return [1, 2, 3, 4, 5]

    def fetch(self, uids, _items):
        if self.damaged & set(uids):
            raise imap.Refusal("FETCH failed")
        return {uid: {b"RFC822.SIZE": 1, b"BODY[]<0>": b"%d" % uid} for uid in uids}


def poll(client, cursor=None):
    status = {b"EXISTS": 5, b"UIDNEXT": 6, b"UIDVALIDITY": 1}
    return imap.ImapFolder(client, Imap(host="host", username="reader"), status).poll(cursor, time.time())


@pytest.mark.parametrize("limit", ["BATCH_MESSAGES", "BATCH_FULL_BYTES"])
def test_batches_cover_everything_once(monkeypatch, limit):
    monkeypatch.setattr(inbox, limit, 3)
    first = poll(Client())
    second = poll(Client(), first.cursor)
    assert (first.more, second.more) == (True, False)
    assert b"".join(raw.data for raw in first.messages + second.messages) == b"12345"


def test_a_damaged_message_blocks_no_other():
    assert [raw.data for raw in poll(Client(2)).messages] == [b"1", b"", b"3", b"4", b"5"]


def test_a_server_that_refuses_everything_moves_no_cursor():
    with pytest.raises(imap.Refusal):
        poll(Client(1, 2, 3, 4, 5))


@pytest.mark.parametrize("damaged", [1, 3])
def test_a_damaged_message_that_is_also_oversized_blocks_no_other(damaged):
    class Sized(Client):
        def fetch(self, uids, items):
            if items == ["RFC822.SIZE"]:
                return {uid: {b"RFC822.SIZE": 10**9 if uid == damaged else 1} for uid in uids}
            return super().fetch(uids, items)

    assert sum(bool(raw.data) for raw in poll(Sized(damaged)).messages) == 4


class Counting(Client):
    """Serves messages of the given sizes, and notes how many bytes of each were downloaded."""

    def __init__(self, sizes, *damaged, stated=None):
        super().__init__(*damaged)
        self.sizes, self.stated, self.served = sizes, stated or sizes, {}

    def fetch(self, uids, items):
        if items == ["RFC822.SIZE"]:
            return {uid: {b"RFC822.SIZE": self.stated[uid - 1]} for uid in uids}
        super().fetch(uids, items)
        wanted = int(items[0].removeprefix("BODY.PEEK[]<0.").removesuffix(">"))
        served = {uid: min(wanted, self.sizes[uid - 1]) for uid in uids}
        self.served |= served
        return {uid: {b"BODY[]<0>": b"To: a\r\n\r\n".ljust(size)} for uid, size in served.items()}


def test_only_the_top_of_an_oversized_message_is_downloaded():
    client = Counting([10**9, 20, 10**9, 10**9, 20])
    fetched = poll(client)
    assert max(client.served.values()) == inbox.MAX_HEADER_BYTES + 1
    assert [raw.oversized for raw in fetched.messages] == [True, False, True, True, False]
    assert all(raw.data.startswith(b"To: a") for raw in fetched.messages) and not fetched.more


def test_two_damaged_and_oversized_messages_in_a_row_block_no_other():
    fetched = poll(Counting([10**9, 10**9, 20, 20, 20], 1, 2))
    assert [len(raw.data) for raw in fetched.messages] == [0, 0, 20, 20, 20]


def test_a_message_that_is_larger_than_stated_is_oversized_all_the_same(monkeypatch):
    monkeypatch.setattr(inbox, "MAX_MESSAGE_BYTES", 100)
    fetched = poll(Counting([20, 500, 20, 20, 20], stated=[20] * 5))
    assert [raw.oversized for raw in fetched.messages] == [False, True, False, False, False]
