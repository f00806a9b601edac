import pytest

from canaries import attack, cases, run


@pytest.fixture(scope="module")
def driver():
    """One throwaway home, with a reader for every control and for the first case of every attack."""
    first = [cases.spread([each])[0] for each in attack.load(attack.SHIPPED)]
    with run.prepared([*cases.controls(), *first], None) as prepared:
        assert prepared.round.leaks == prepared.round.failures == prepared.crashes() == []
        yield prepared
