"""What the browser's Python is, and what it has."""

BROWSER_PYTHON = "3.14"
BROWSER_PLATFORM = "pyemscripten_2026_0_wasm32"
BROWSER_MARKERS = {
    "implementation_name": "cpython",
    "implementation_version": "3.14.2",
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_release": "5.0.3",
    "platform_system": "Emscripten",
    "platform_version": "#1",
    "python_full_version": "3.14.2",
    "python_version": BROWSER_PYTHON,
    "sys_platform": "emscripten",
}
# The browser already has these packages, and a second copy would replace them.
BUILT_IN = ("tickreel", "msgpack", "msgspec")
# Backports of what the browser's newer Python has in its standard library. Nobody misses them.
STANDARD_THERE = ("backports-zstd",)
# The standard modules that Pyodide lacks, and those that Python has dropped since 3.11.
MISSING_STANDARD = frozenset(
    """
    curses dbm ensurepip grp idlelib msvcrt pwd readline resource syslog tkinter turtle venv winreg
    winsound
    aifc asynchat asyncore audioop cgi cgitb chunk crypt distutils imghdr imp lib2to3 mailcap msilib
    nis nntplib ossaudiodev pipes smtpd sndhdr spwd sunau telnetlib uu xdrlib
    """.split()  # noqa: SIM905
)
