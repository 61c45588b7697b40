import pytest

from support.jdks import newer
from support.wire import Target, pack

VERSION, STACK_GROUPS = (200, 1), (200, 3)
WAITING = 4


def groups(client, frames, named):
    """Each is its size, whether it is virtual, its status, its frames and its threads."""
    reply = client.ask(STACK_GROUPS, pack("ii", frames, named))
    found = [(*reply.take("i?i"), [reply.take("BQQq") for _ in range(reply.take("i"))],
              [reply.take("Q") for _ in range(reply.take("i"))]) for _ in range(reply.take("i"))]
    assert not reply.data
    return found


@pytest.mark.parametrize("name,threads", [("8", "platform"), ("21", "virtual"), ("25", "virtual"), *newer("virtual")])
def test_groups_agree_with_each_threads_own_frames(name, threads):
    with Target(name, "herd", threads=threads, flags=["-Xcheck:jni"]) as target:
        client = target.attach()
        assert client.ask(VERSION).take("ii") == (1, 59)
        client.start()
        client.resume()
        target.line("herded")
        for _ in range(20):  # Threads start and end meanwhile.
            size, is_virtual, status, frames, named = groups(client, 64, 2)[0]
            assert (size, is_virtual, status, len(named)) == (50, threads == "virtual", WAITING, 2)
        client.ask((1, 8))
        everything = groups(client, 1000, 1000)
        for thread in everything[0][4]:
            assert client.ask((11, 1), pack("Q", thread)).text() == "grazer"
            assert [frame[1:] for frame in client.frames(thread)] == frames
        listed = client.ask((1, 4))
        platform = {listed.take("Q") for _ in range(listed.take("i"))}
        assert {thread for group in everything if not group[1] for thread in group[4]} == platform
        assert {len(group[3]) for group in groups(client, 0, 0)} == {0}
        assert client.error(STACK_GROUPS, pack("ii", -1, 1)) == "ILLEGAL_ARGUMENT"
