"""What a program calls: a `Host` for one actor, a `Driver` for a loop, and a `Cast` for many."""
