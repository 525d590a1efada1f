"""Prints the five functions whose own cost changed most between two profiles, through ctypes.

    python3 compare.py BEFORE AFTER
"""

import ctypes
import os
import sys
from ctypes import POINTER, Structure, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p


class Figure(Structure):
    _fields_ = [("value", c_double), ("exact", c_int64), ("is_exact", c_int)]


class Change(Structure):
    _fields_ = [("a", Figure), ("b", Figure), ("before", c_double), ("after", c_double),
                ("difference", c_double)]


class Function(Structure):
    """The start of pfa_compare_function. Rows come by pointer, so later fields may be left out."""

    _fields_ = [("name", c_char_p), ("flat", Change)]


def main(before: str, after: str) -> None:
    pfa = ctypes.CDLL("libperfanalysis.so.1")
    pfa.pfa_ctx_new.restype = c_void_p
    pfa.pfa_ctx_error_message.restype = c_char_p
    pfa.pfa_compare_function_at.restype = POINTER(Function)

    ctx, a, b, result = c_void_p(pfa.pfa_ctx_new()), c_void_p(), c_void_p(), c_void_p()
    if not ctx:
        raise MemoryError
    one = c_size_t(1)
    try:
        if (pfa.pfa_input_from_path(ctx, os.fsencode(before), byref(a))
                or pfa.pfa_input_from_path(ctx, os.fsencode(after), byref(b))
                or pfa.pfa_compare_run(ctx, byref(a), one, byref(b), one, None, byref(result))):
            sys.exit(os.fsdecode(pfa.pfa_ctx_error_message(ctx)))
        for i in range(5):
            if row := pfa.pfa_compare_function_at(result, c_size_t(i)):
                print(f"{row.contents.flat.difference:+.0f} {row.contents.name.decode()}")
    finally:
        pfa.pfa_compare_free(result)
        pfa.pfa_input_free(a)
        pfa.pfa_input_free(b)
        pfa.pfa_ctx_free(ctx)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
