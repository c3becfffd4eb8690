"""What happens in a tick, with a file for each subject. `phases` calls them in order.

A new rule goes here. A change to an old one needs an edition; see `tickreel.room.editions`.
"""
