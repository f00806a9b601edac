"""The records that cross between processes, and the one way to read and write them.

Every package may import this one. It holds nothing and distrusts every byte that it decodes.
"""
