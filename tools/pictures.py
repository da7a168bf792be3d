"""Makes the documentation's pictures from the add-on itself, running in a real window."""

import tempfile
from pathlib import Path

from PIL import Image

from .window import walk_through

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"
VIEWPORT = (250, 54, 1280, 776)  # with the whole sidebar
STEPS = ("start", "mark", "complete", "open", "resize", "slots", "fronts", "describe")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        facts, screens = walk_through(Path(folder), pretty=True)
    if "error" in facts:
        raise SystemExit(facts["error"])
    PICTURES.mkdir(exist_ok=True)
    frames: dict[str, Image.Image] = {step: screens[step].crop(VIEWPORT).quantize(128) for step in STEPS}
    for step in STEPS[1:]:
        frames[step].save(PICTURES / f"{step}.png", optimize=True)
    first, *rest = (frames[step] for step in STEPS[:4])
    first.save(PICTURES / "complete-part.gif", save_all=True, append_images=rest, duration=1400, loop=0)


if __name__ == "__main__":
    main()
