"""Mail providers: their settings, and what the owner has to get from them."""

SENDERS: dict[str, dict[str, object]] = {
    "fastmail": {"smtp.host": "smtp.fastmail.com", "smtp.port": 465},
    "gmail": {"smtp.host": "smtp.gmail.com", "smtp.per_second": 1},
    # Exchange Online takes 30 messages a minute.
    "microsoft": {"smtp.host": "smtp.office365.com", "smtp.auth": "xoauth2", "smtp.per_second": 0.4},
    "ses": {"smtp.per_second": 1},  # A new account's limit.
    "postmark": {"smtp.host": "smtp.postmarkapp.com"},
    "other": {},
}
RECEIVERS: dict[str, dict[str, object]] = {
    "fastmail": {"imap.host": "imap.fastmail.com", "mail.authserv_id": "*.messagingengine.com"},
    "gmail": {"imap.host": "imap.gmail.com", "mail.authserv_id": "mx.google.com"},
    "microsoft": {
        "imap.host": "outlook.office365.com",
        "imap.auth": "xoauth2",
        "mail.authserv_id": "microsoft",
    },
    "other": {},
}

GMAIL_CAN_SEND = (
    "Gmail has no read-only login, so the mailbox credential could also send as you. To split them, read "
    "replies at a Google account that is used for nothing else and forward the desk's address to it, or at a "
    "provider with read-only passwords, such as Fastmail."
)
ADVICE = {
    "fastmail": "Make two app passwords under Privacy & Security: one for SMTP, and a read-only one for "
    "IMAP.",
    "gmail": f"Use app passwords, which need 2-Step Verification. {GMAIL_CAN_SEND}",
    "microsoft": "Microsoft 365 takes only OAuth. Give a command that prints an access token for each scope, "
    "SMTP.Send and IMAP.AccessAsUser.All, and have SMTP AUTH turned on for the mailbox.",
    "ses": "Use SES's SMTP credentials, not an AWS access key. The server is "
    "email-smtp.REGION.amazonaws.com.",
    "postmark": "The SMTP password is your server's API token.",
}
