"""What a chart declares, checked and compiled. None of it changes while a host runs."""
