"""Runs a job file inside Blender, which adds .blend input and output.

blender -b --python batch.py -- jobs.json --out results
python batch.py -- jobs.json --out results
"""

import importlib.util
import sys
from pathlib import Path


def main() -> int:
    # The folder may have any name, and need not be installed.
    spec = importlib.util.spec_from_file_location("physpart", Path(__file__).resolve().with_name("__init__.py"))
    assert spec and spec.loader
    sys.modules["physpart"] = importlib.util.module_from_spec(spec)
    headless = importlib.import_module("physpart.physpart_blender.headless")
    return headless.main(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
