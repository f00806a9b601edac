"""One private certificate authority for every test server. Jails trust it through the `ca_file` setting."""

import functools
import ssl

import trustme


@functools.cache
def authority():
    return trustme.CA()


@functools.cache
def certificate():
    return authority().issue_cert("127.0.0.1", "localhost")


def ca_file(folder):
    """Write the authority into `folder`, and return the value for `ca_file`."""
    path = folder / "ca.pem"
    authority().cert_pem.write_to_path(path)
    return str(path)


def server_pem(folder):
    """Write a loopback server's key and chain into `folder`, and return the file."""
    path = folder / "server.pem"
    certificate().private_key_and_cert_chain_pem.write_to_path(path)
    return path


def server_context():
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate().configure_cert(context)
    return context


def client_context():
    context = ssl.create_default_context()
    authority().configure_trust(context)
    return context
