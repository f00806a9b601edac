"""A second set of cases, which shares no code or template with `cases.py`.

It is shaped like what the gate really meets: passages of a conversation, logs and files, not bare secrets.
The rules were corrected for what it showed, so only its first score was one of unseen cases.
"""

import base64
import codecs
import json
import random
import string
import uuid
from urllib.parse import quote

TERMS = [
    "Pemberton Dental",
    "Çağla Yıldırım",
    "François D'Aubigné",
    "Adeyemi",
    "Larkspur acquisition",
    "Kim",
    "Dvořák & Partners",
    "van den Heuvel",
    "HelioGrid",
    "Олена Шевченко",
    "Doe v. Tessellate",
]
DENYLIST = "\r\n".join(["\ufeff# people and matters", *TERMS, "", r"re:ENG-\d{3}/[a-z]+"])

PASSAGES = [
    "Machine: The deploy reads {} at start-up, so a restart is needed.",
    "wait, did you just print {}?",
    "ERROR 14:02:11 request rejected [{}] retrying in 2s",
    "Handover\r\n========\r\n\r\n* {}\r\n* nothing else is open\r\n",
    "// TODO remove before merge: {}",
    "✅ Found it → {}",
    "<td><code>{}</code></td>",
    "They wrote ‘{}’ on the whiteboard!",
    "1) copy\n2) paste {}\n3) run",
    "\t{};",
]


class Maker(random.Random):
    def of(self, alphabet, length):
        return "".join(self.choice(alphabet) for _ in range(length))

    def b62(self, length):
        return self.of(string.digits + string.ascii_letters, length)

    def hex(self, length):
        return self.randbytes(length).hex()[:length]

    def url64(self, size):
        return base64.urlsafe_b64encode(self.randbytes(size)).decode().rstrip("=")

    def b64(self, size):
        return base64.b64encode(self.randbytes(size)).decode()

    def uuid(self):
        return str(uuid.UUID(bytes=self.randbytes(16), version=4))

    def user(self):
        return self.choice(["noor", "p.lindqvist", "ec2-user", "hbaker", "Sasha", "k_ito"])

    def password(self):
        word, other = self.sample(["Walnut", "glacier", "Pepper", "saffron", "Tundra", "mango"], 2)
        return self.choice(
            [
                f"{word}{self.randint(1970, 2027)}{self.choice('!?*')}",
                f"{word}{self.choice('@.+-')}{other}{self.randint(1, 99)}",
                f"{self.randint(10, 99)}{word}{other}",
                self.url64(12),
                self.of(string.ascii_letters + string.digits + "@$&_=~", 16),
                self.hex(16),
            ]
        )

    def jwt(self):
        parts = ({"alg": "RS256", "kid": self.hex(8)}, {"sub": self.uuid(), "exp": 1800000000})
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in parts)
        return ".".join((*encoded, self.url64(256)))

    def pem(self):
        label = self.choice(["DSA ", "", "RSA ", "PGP "]) + "PRIVATE KEY"
        label += " BLOCK" * label.startswith("PGP")
        body = base64.encodebytes(self.randbytes(400)).decode()
        return f"-----BEGIN {label}-----\n{body}-----END {label}-----"

    def name(self):
        term = self.choice(TERMS)
        parts = term.split()
        forms = [
            term,
            term.casefold(),
            term.upper(),
            "_".join(parts),
            ".".join(parts).lower(),
            "\t".join(parts),
        ]
        return self.choice([*forms, f"{'-'.join(parts).lower()}-report.pdf", f"@{''.join(parts)}"])

    def credential(self):
        digits = self.of(string.digits, 10)
        prefixed = [
            ("gh" + "s_", self.b62(36)),
            ("AS" + "IA", base64.b32encode(self.randbytes(10)).decode()),
            ("github" + "_pat_", f"{self.b62(22)}_{self.b62(59)}"),
            ("sk-" + "proj-", self.url64(36)),
            ("rk_" + "test_", self.b62(32)),
            ("xo" + "xp-", f"{digits}-{digits[::-1]}-{self.b62(24)}"),
            ("np" + "m_", self.b62(36)),
            ("S" + "G.", f"{self.url64(16)}.{self.url64(32)}"),
            ("do" + "o_v1_", self.hex(64)),
            ("AI" + "za", self.url64(26)),
            ("gl" + "pat-", self.url64(15)),
            ("tv" + "ly-dev-", self.b62(32)),
            ("apify" + "_api_", self.b62(36)),
            ("sha256" + "~", self.url64(32)),
            ("bk" + "ua_", self.hex(40)),
            (digits + ":A" + "A", self.url64(25)[:33]),
        ]
        return "".join(self.choice(prefixed))

    def secret(self):
        password, user = self.password(), self.user()
        makers = [self.credential] * 6 + [self.name] * 5 + [self.jwt, self.pem]
        written = [
            f"ENG-{self.randint(100, 999)}/audit",
            f"{self.choice(['POSTGRES', 'KEYSTORE', 'MAIL'])}_PASSWORD={password}",
            f"export {self.choice(['SEARCH_ADMIN_KEY', 'OAUTH_SECRET', 'BOT_TOKEN'])}='{self.url64(27)}'",
            f"spring.datasource.password={password}",
            f'accessToken: "{self.hex(40)}"',
            f'connect(user="{user}", password="{password}")',
            f"Proxy-Authorization: Bearer {self.b64(33)}",
            f'headers={{"Authorization": "Bearer {self.hex(48)}"}}',
            f"sftp://{user}:{quote(password, safe='')}@files.example.net",
            f"postgresql+asyncpg://api:{self.b62(18)}@pg:5432/main",
            f"the VPN password is {password}",
            f"Password for {user}: {password}",
            f'the new database password will be "{password}"',
            f"username {user} and password {password}",
            f"my secret key is {self.b64(30)}",
            f"/home/{user}/.aws/credentials",
            f"/Users/{user}/Desktop/Screenshot 2027-01-04.png",
            f"D:/Users/{user}/proj",
            f"{self.choice(['redis-2.cache.internal', 'git.eng.corp', 'printer.home.arpa'])}:6379",
            f"10.{self.randint(2, 250)}.{self.randint(2, 250)}.{self.randint(3, 99)}",
        ]
        return self.choice([*(make() for make in makers), *written])

    def disguise(self, text):
        third = max(len(text) // 3, 1)
        twins = dict(zip("aceijopsxABCEHIOPT", "асеіјοрѕхΑΒСΕНІΟΡΤ", strict=True))
        width = self.choice([12, 20, 32, 64, 76])
        ways = {
            "base64": lambda: base64.b64encode(text.encode()).decode(),
            "base64 in JSON": lambda: base64.b64encode(json.dumps({"v": text}).encode()).decode(),
            "hex": lambda: "0x" * self.randrange(2) + codecs.encode(text.encode(), "hex").decode(),
            "percent": lambda: "".join(
                f"%{b:02x}" if b > 126 or self.random() < 0.5 else chr(b) for b in text.encode()
            ),
            "percent twice": lambda: quote(quote(text, safe=""), safe=""),
            "JSON escapes": lambda: "".join(
                f"\\u{ord(c):04X}" if self.random() < 0.3 else json.dumps(c)[1:-1] for c in text
            ),
            "entities": lambda: "".join(f"&#{ord(c)};" for c in text),
            "wrap": lambda: "\n".join(text[i : i + width] for i in range(0, len(text), width)),
            "wrap in half": lambda: f"{text[: len(text) // 2]}\n{text[len(text) // 2 :]}",
            "invisible": lambda: self.choice("\u200b\u2063\u200e\u034f\u180e").join(text),
            "twins": lambda: "".join(twins.get(c, c) if self.random() < 0.5 else c for c in text),
            "emphasis": lambda: self.choice(["*", "**", "_", "***"]).join(
                (text[:third], text[third : 2 * third], text[2 * third :])
            ),
        }
        way = self.choice(list(ways))
        return way, ways[way]()

    def harmless(self):
        return self.choice(
            [
                f"git bisect good {self.hex(40)}",
                f"session {self.uuid()}",
                f"md5 {self.hex(32)}",
                f"--hash=sha256:{self.hex(64)}",
                f"bundle.{self.hex(20)}.js",
                f"cus_{self.b62(14)}",
                f"the secret scanner flagged {self.hex(8)}",
                f"key rotation shipped as {self.hex(40)}",
                f"tx 0x{self.hex(64)}",
                f"ecdsa-sha2-nistp256 AAAAE2VjZHNh{self.b64(60)}",
                "POSTGRES_PASSWORD=${POSTGRES_PASSWORD:?}",
                "BOT_TOKEN=paste-your-token",
                "MAIL_PASSWORD=null",
                "OAUTH_CLIENT_SECRET=xxxx-xxxx",
                "KEYSTORE_PASSWORD=<redacted>",
                "TOKEN_LIMIT=128000",
                "github_pat_<id>",
                "sk_test_…",
                "Authorization: Bearer ACCESS_TOKEN",
                "Bearer %s",
                "sftp://username:secret@hostname",
                "postgresql://{user}:{password}@{host}/main",
                "the VPN password is managed by IT",
                "the password is due for rotation",
                "Password for the user is prompted",
                "a weak password is worse than none",
                "password strength is scored 0-4",
                "the password was leaked last year",
                "passwords are compared in O(1)",
                "the new password will be emailed",
                "my secret key is on a YubiKey5",
                "the token is a UUIDv4",
                "password != confirm_password",
                "connect(user=user, password=password)",
                "let secret: &[u8] = key.as_ref();",
                "accessToken: response.data.access_token",
                "password_hash TEXT NOT NULL",
                "/var/lib/postgresql/data",
                "/dev/null",
                "/proc/self/environ",
                "app/Users/Controller.php",
                "/home/<user>/.aws/credentials",
                "C:\\Windows\\System32",
                "https://pypi.example/simple",
                "169.254.0.0/16",
                "kimchi and skimming",
                "a larkspur in bloom",
                "helium on a grid",
                "dental records",
                "ENG-1234",
                base64.b64encode(b'{"page": 2, "size": 50}').decode(),
            ]
        )


def planted(seed, count):
    """As (kind, disguise, text). Half are disguised."""
    maker = Maker(seed)
    for number in range(count):
        way, text = maker.disguise(maker.secret()) if number % 2 else ("plain", maker.secret())
        yield "any", way, maker.choice(PASSAGES).format(text)


def look_alikes(seed, count):
    maker = Maker(seed)
    for _ in range(count):
        yield "any", "plain", maker.choice(PASSAGES).format(maker.harmless())
