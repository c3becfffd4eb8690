"""Scripts and Python modules bound to objects: hooks, transactions and faults."""
