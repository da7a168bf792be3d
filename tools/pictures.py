"""Makes the documentation's pictures from the add-on itself, running in a real window."""

import tempfile
from pathlib import Path

from PIL import Image

from .window import walk_through

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"
VIEWPORT = (200, 84, 1056, 620)
STEPS = ("start", "mark", "complete", "open", "resize", "slots", "fronts", "describe")
CROPS = dict.fromkeys(STEPS, VIEWPORT) | {"describe": (320, 186, 1130, 800)}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        facts, screens = walk_through(Path(folder), pretty=True)
    if "error" in facts:
        raise SystemExit(facts["error"])
    PICTURES.mkdir(exist_ok=True)
    frames: dict[str, Image.Image] = {step: screens[step].crop(box).quantize(128) for step, box in CROPS.items()}
    for step in STEPS[1:]:
        frames[step].save(PICTURES / f"{step}.png", optimize=True)
    first, *rest = (frames[step] for step in STEPS[:4])
    first.save(PICTURES / "complete-part.gif", save_all=True, append_images=rest, duration=1400, loop=0)


if __name__ == "__main__":
    main()
