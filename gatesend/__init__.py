"""Hop C: the gates, building mail, and sending it.

In the gate jail it holds nothing, distrusts every draft, answer and notice, and emits findings or a sealed
message with its hash. In the send jail (`send`, `smtp`, `refusals`) it holds the SMTP credential, carries
sealed messages unread to the recipients that each *go* names, and emits a report for each.
"""
