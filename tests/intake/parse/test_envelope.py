import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handoff.record import sha256
from handoff.records.inbox import Head, header_block
from intake.parse.envelope import envelope
from intake.parse.headers import Headers
from tests.support.incoming import PROVIDER, message, passing

ONE, TWO = "1" * 32, "2" * 32


def of(data, trusted=PROVIDER):
    head = Head(block=header_block(data), digest=sha256(data))
    return envelope(head, "desk@example.com", trusted, time.time(), time.time())


def stamped(*results, sender="ada@example.org", trusted=PROVIDER):
    top = "".join(f"Authentication-Results: {result}\r\n" for result in results)
    return of(message(sender=sender, top=top, authentication_results=None), trusted)


@pytest.mark.parametrize(
    "results",
    [
        'dkim=pass header.i=@example.org header.s=a header.b="P+c/R"',
        "spf=pass (domain of a@b (nested) designates) smtp.mailfrom=ada@bounce.example.org",
        'spf=pass smtp.mailfrom="prvs=1234abcd=ada@example.org"',
        "DKIM = Pass\r\n\theader.d=Example.ORG; dmarc=none header.from=example.org",
        "dkim=neutral header.d=example.org; dkim=pass header.d=example.org; spf=softfail",
        "dmarc=pass (p=none) header.from=example.org",
    ],
)
def test_an_aligned_pass_proves(results):
    assert stamped(f"{PROVIDER} 1; {results}").proven


@pytest.mark.parametrize(
    "results",
    [
        "none",
        "dkim=pass header.d=evil.test",
        "dkim=pass header.d=org",
        "dkim=pass header.d=notexample.org",
        "dkim=pass header.d=example.org.evil.test",
        "dkim=pass header.i=@example.org header.d=evil.test",
        "dkim=pass",
        "dkim=passed header.d=example.org",
        "spf=pass smtp.helo=example.org",
        "spf=pass smtp.mailfrom=example.org@evil.test",
        'spf=pass smtp.mailfrom="a@example.org"@evil.test',
        'spf=pass smtp.mailfrom="a; dkim=pass header.d=example.org ;"@evil.test',
        "spf=none (a; dkim=pass header.d=example.org ;) smtp.mailfrom=evil.test",
        'spf=none (domain of "a) ; dkim=pass header.d=example.org (b"@evil.test) smtp.mailfrom=evil.test',
        "arc=pass (dkim=pass header.d=example.org); x-dkim=pass header.d=example.org",
        "dkim=pass header.d=example.org; dmarc=fail header.from=example.org",
        "dkim=pass header.d=example.org; dmarc=pass header.from=evil.test",
        "dkim=pass header.d=evil.test; dmarc=pass header.from=example.org",
        "dmarc=bestguesspass header.from=example.org",
        "dkim=pass header.d=example.org (open",
    ],
)
def test_nothing_else_does(results):
    assert not stamped(f"{PROVIDER}; {results}").proven


@pytest.mark.parametrize(
    ("signer", "domain", "proven"),
    [
        ("mail.example.co.uk", "example.co.uk", True),
        ("evil.co.uk", "example.co.uk", False),
        ("evil.github.io", "example.github.io", False),
        ("xn--bcher-kva.example", "bücher.example", True),
        ("fass.example", "faß.example", False),
    ],
)
def test_alignment_follows_the_public_suffix_list(signer, domain, proven):
    assert stamped(f"{PROVIDER}; dkim=pass header.d={signer}", sender=f"ada@{domain}").proven is proven


def test_only_the_top_run_counts():
    good = passing("example.org")
    assert stamped(f"{PROVIDER}; x-csa=none", f"{PROVIDER}; bimi=none", f"{PROVIDER}; arc=none", good).proven
    assert not stamped("other.test; none", good).proven
    assert not stamped(f"{PROVIDER}; arc=none\r\nReceived: from elsewhere", good).proven
    assert not stamped(f"{PROVIDER}; spf=pass smtp.mailfrom=evil.test", good).proven
    assert "conflict" in stamped(good, f"{PROVIDER}; dkim=fail header.d=example.org").doubt
    assert stamped(good, trusted=None).doubt == "no_provider"
    assert stamped(good, trusted="*.example.com").proven
    assert not stamped(good, trusted="example.com").proven


def test_microsoft_is_read_only_on_request():
    good = "spf=pass (sender IP is 192.0.2.1) smtp.mailfrom=example.org; example.com; dkim=none (not signed)"
    assert stamped(good, trusted="microsoft").proven
    assert not stamped(good).proven and stamped(good).authserv_id == "microsoft"
    assert not stamped("spf=none smtp.mailfrom=evil.test", good, trusted="microsoft").proven


@pytest.mark.parametrize("trusted", ["microsoft", "mx.microsoft.com"])
@pytest.mark.parametrize("name", ["mx.microsoft.com 1; ", ""])
def test_microsoft_with_and_without_its_name(name, trusted):
    good = f"{name}spf=pass smtp.mailfrom=example.org; dkim=pass (verified) header.d=example.org;dmarc=pass"
    assert stamped(good, trusted=trusted).proven
    assert not stamped(f"{name}dkim=none header.d=none;dmarc=none", good, trusted=trusted).proven
    assert not stamped(f"{name}compauth=none", good, trusted=trusted).proven


@pytest.mark.parametrize("forwarder", ["desk+caf_=box=example.com", "ada+caf_=x", "SRS0=a=b=evil.test=eve"])
def test_a_forwarder_s_spf_pass_proves_nobody(forwarder):
    spf = f'{PROVIDER}; spf=pass smtp.mailfrom="{forwarder}@example.org"; dmarc=pass header.from=example.org'
    assert not stamped(spf).proven
    assert stamped(f"{spf}; dkim=pass header.d=example.org").proven
    for by_domain in ("spf=pass smtp.mailfrom=example.org", "dmarc=pass header.from=example.org"):
        fields = {"authentication_results": f"{PROVIDER}; {by_domain}"}
        assert not of(message(return_path=f"<{forwarder}@example.org>", **fields)).proven
        assert of(message(return_path="<Ada@example.org>", **fields)).proven


@pytest.mark.parametrize(
    "top",
    [
        "DKIM-Signature: v=1; d=example.org;\r\n l = 10; b=x\r\n",
        "From: ada@example.org\r\n",
        "From : eve@example.org\r\n",
        "Subject: unsubscribe\r\n",
        "not a field\r\n",
        "X-Note: a\rFrom: eve@example.org\r\n",
    ],
)
def test_tampering_unproves(top):
    assert of(message()).proven and not of(message(top=top)).proven


@pytest.mark.parametrize(
    ("written", "sender"),
    [
        ("Ada <ADA@Example.org>", "ada@example.org"),
        ('"eve@example.org, <x>" <ada@example.org>', "ada@example.org"),
        ("ada@example.org (eve@example.org)", "ada@example.org"),
        ("L., Ada <ada@example.org>", "ada@example.org"),
        ("ada@example.org, eve@example.org", None),
        ("ada@example.org <eve@example.org>", None),
        ("<ada@example.org> <eve@example.org>", None),
        ("=?utf-8?q?ada=40example.org?=", None),
        ("\u212aim@example.org", None),
        ("group: ada@example.org;", None),
    ],
)
def test_one_address_is_the_sender(written, sender):
    assert of(message(**{"from": written}, reply_to="eve@example.org")).sender == sender


def test_addressing_and_tokens():
    found = of(
        message(
            to=f'"desk+{TWO}@example.com" <Desk+{ONE}@example.com>, desk+{TWO}@evil.test',
            in_reply_to=f"<{TWO}@example.com>",
            references=f"<{ONE}@evil.test> <bad id> <{TWO}@example.com>",
        )
    )
    assert (found.to_us, found.address_tokens, found.thread_tokens) == (True, (ONE,), (TWO,))
    assert found.references == (f"<{ONE}@evil.test>", f"<{TWO}@example.com>")
    assert not of(message(to='"desk@example.com" <eve@example.org>')).to_us
    copied = {"to": "eve@example.org", "cc": "desk@example.com"}
    assert of(message(**copied, dkim_signature="h=from:to:cc")).to_us
    assert not of(message(**copied, dkim_signature="h=from:to")).to_us


@pytest.mark.parametrize("date", [formatdate(0), formatdate(1e10), "soon", None])
def test_recent(date):
    assert of(message()).recent and not of(message(date=date)).recent


def test_a_key_survives_refetching_and_is_not_a_forgers():
    same = {"message_id": "<1@example.org>"}
    key = of(message(**same)).key
    assert of(message(top="Received: again\r\n", **same)).key == key
    assert of(message(authentication_results=None, **same)).key != key
    assert of(message("a", message_id=None)).key != of(message("b", message_id=None)).key


def test_a_subject_is_one_line():
    assert (
        Headers(b"Subject: =?utf-8?q?Gr=C3?= =?utf-8?b?vG4=?= =?utf-8?q?=0D=0ABcc:_x=1B?=").subject
        == "Grün Bcc: x"
    )


def test_an_unsubscribe_button_counts_though_it_is_automatic():
    assert of(message(subject="unsubscribe", auto_submitted="auto-replied")).intent == "unsubscribe"
    assert of(message(subject="subscribe", auto_submitted="auto-replied")).intent == "none"
    assert of(message(subject="Re: subscribe")).intent == "none"


FIELDS = ["from", "to", "subject", "date", "message_id", "references", "authentication_results"]


@given(st.dictionaries(st.sampled_from(FIELDS), st.text('a@.<>"()\\=?;, \x00\x85é\u2028İ') | st.text()))
def test_no_field_raises(fields):
    assert of(message(**fields)).key
