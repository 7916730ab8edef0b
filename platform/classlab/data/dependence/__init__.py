"""Cases that depend on each other: how to find them by their values, and what to do about them.

`subjects`, `near_copies`, `time_order` and `clocks` judge arrays. `clues` hands them a draft's columns, and
`remedies` acts on what they find.
"""
