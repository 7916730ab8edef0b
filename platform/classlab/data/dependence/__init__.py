"""Cases that depend on each other: how to find them by their values, and what to do about them.

`subjects`, `near_copies`, `time_order` and `clocks` judge arrays. `clues` gathers those from a draft.
`grouping` and `ordering` act on what they find, `remedies` records it, and `examination` takes them in turn.
"""
