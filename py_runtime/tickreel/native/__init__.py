"""Work that never runs in the browser: child processes, packing, the server, export, the doctor."""
