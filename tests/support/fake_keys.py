"""Plainly fake credentials, put together at run time so that no scanner finds one in this file."""

FILLER = "fake0000" * 8
SHAPED = "sk" + "-" + FILLER[:40]
# Only a variable's name shows that this is one.
SHAPELESS = "fake0/" + FILLER[:20] + "+x"
VARIABLE = "SERVICE_API_KEY"
