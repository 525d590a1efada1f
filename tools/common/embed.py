"""Writes a C header that holds a file as a string: page.html gives `page_html`."""

import re
import sys
from pathlib import Path


def main(source: Path, header: Path) -> None:
    name = re.sub(r"\W", "_", source.name)
    data = source.read_bytes() + b"\0"
    rows = ("".join(f"'\\x{byte:02x}'," for byte in data[start:start + 16])
            for start in range(0, len(data), 16))
    header.write_text(f"static const char {name}[] = {{\n" + "\n".join(rows) + "\n};\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
