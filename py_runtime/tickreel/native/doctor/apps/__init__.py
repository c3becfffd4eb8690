"""The doctor for apps, whose clocks, `random` and devices are recorded and so are no fault."""
