"""All that crosses between processes. Every package may import it; it distrusts every byte that it decodes.

authority           the table of processes
record, records/    what crosses, and the one way to read it
channel, hop        the conversation, and a jail's end of it
reasons, phrases    all that a jail can make the conductor say
startup, cores      a quick start, and work shared among cores
tunnel              a jail's way to its own server
"""
