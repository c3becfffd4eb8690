"""Files that `read_json` refuses, and how its message starts. Pyodide reads them too."""

from tickreel.sim.authored import Invalid, read_json

COMMA = "JSON does not allow a trailing comma"
COMMENT = "JSON does not allow a comment"
TOO_DEEP = "the JSON is nested more than 100 levels deep"
REFUSED = {
    "comma in an object": (b'{\n  "a": 1,\n}', f"line 2, column 9: {COMMA}"),
    "comma in an array": (b"[1,\r\n 2 ,\r\n]", f"line 2, column 4: {COMMA}"),
    "comma after a mark": ('\ufeff["é",]'.encode(), f"line 1, column 5: {COMMA}"),
    "comment first": (b"// lamp\n{}", f"line 1, column 1: {COMMENT}"),
    "comment after a comma": (b'{"a": 1, // one\n}', f"line 1, column 10: {COMMENT}"),
    "comment after a value": (b'{\r\n"a": 1 /* one */}', f"line 2, column 8: {COMMENT}"),
    "comment last": (b"{}\n# end", f"line 2, column 1: {COMMENT}"),
    "single quotes": (b"{'a': 1}", "line 1, column 2: a key in double quotes"),
    "no colon": (b'{"a" 1}', "line 1, column 6: a colon"),
    "no comma": (b"[1\n 2]", "line 2, column 2: a comma"),
    "two commas": (b"[1,,2]", "line 1, column 4: a value is missing"),
    "Python's True": (b"[True]", "line 1, column 2: a value is missing or misspelt"),
    "cut short": (b'{"a": [1\n', "line 1, column 9: the file ends too early"),
    "open string": (b'["a', "line 1, column 2: this string never ends"),
    "broken string": (b'["a\n"]', "line 1, column 4: a string holds a line break"),
    "bad escape": (b'["C:\\maps"]', "line 1, column 5: this is not an escape"),
    "two values": (b"{} {}", "line 1, column 4: more follows"),
    "duplicate": (b'{"a": [{"lit": 1, "b": 2, "l\\u0069t": 1}]}', 'a[0].lit: the key "lit"'),
    "NaN": (b'{"a": NaN}', "a: JSON has no NaN or Infinity"),
    "Infinity": (b"[-Infinity]", "[0]: JSON has no NaN or Infinity"),
    "overflow": (b"[1e999]", "[0]: this number is too large"),
    "past 2**53": (b"[9007199254740993]", "[0]: this number is too large"),
    "many digits": (b"[-" + b"9" * 5_000 + b"]", "[0]: this number is too large"),
    "surrogate": (b'{"a": "\\ud800"}', "a: this string holds half"),
    "surrogate key": (b'{"\\udc00": 1}', '["\\udc00"]: this string holds half'),
    "raw surrogate": (b'"\xed\xa0\x80"', "this string holds half"),
    "Latin-1": ('"é"'.encode("latin-1"), "the file is not Unicode text"),
    "101 levels": (b"[" * 101 + b"]" * 101, f"line 1, column 101: {TOO_DEEP}"),
    "endless arrays": (b"[" * 400_000 + b"]" * 400_000, f"line 1, column 101: {TOO_DEEP}"),
    "endless objects": (b'{"a":' * 100_000, f"line 1, column 501: {TOO_DEEP}"),
    "empty": (b"", "the file is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "the file is empty"),
    "large": (b" " * 1_000_000 + b"1", "the file is larger than 1,000,000 bytes"),
}


def complaint(data):
    try:
        read_json(data, max_bytes=1_000_000)
    except Invalid as invalid:
        return str(invalid)
    return "accepted"
