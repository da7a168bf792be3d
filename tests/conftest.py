import json

import bpy
import numpy as np
import physpart
import pytest
from dressers import textured_dresser
from helpers import asset_of, mesh_of
from physpart.model_runtime.complete.assembly import complete
from physpart.model_runtime.complete.complete_all import complete_all
from physpart.model_runtime.describe.encoders import PICTURES, WORDS, Source
from physpart.model_runtime.model.request import Request
from physpart.model_runtime.networks.models import Models
from physpart.model_runtime.service.cli import main
from physpart.tools import samples

SLOWEST_FIRST = ("tools", "complete", "describe", "service", "training", "blender")


def pytest_collection_modifyitems(items):
    """Starts with the slow folders, so that no core is left alone with one of them at the end."""
    rank = {folder: place for place, folder in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: rank.get(item.path.parent.name, len(rank)))


@pytest.fixture(scope="session")
def models():
    return Models.load()


@pytest.fixture(scope="session")
def encoders():
    """Fetched once, into Hugging Face's cache."""
    return [Source(allow_download=True).find(name) for name in (WORDS, PICTURES)]


@pytest.fixture(scope="session")
def make(models):
    """Completes one part, by default without siblings, and insists that it passed its check."""

    def make(triangles, kind, mark=None, **options):
        request = Request(kind, mark, **{"match_siblings": False} | options)
        part = complete(asset_of(triangles), request, models).parts[0]
        assert part.faults == ()
        return part

    return make


@pytest.fixture(scope="session")
def sideboard():
    return np.concatenate(list(samples.sideboard().values()))


@pytest.fixture(scope="session")
def addon():
    physpart.register()
    yield
    physpart.unregister()


@pytest.fixture
def scene(addon):
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene


@pytest.fixture
def batch(tmp_path, sideboard):
    mesh_of(sideboard).export(tmp_path / "sideboard.ply")

    def batch(*jobs, encoding="utf-8", options=()):
        (tmp_path / "jobs.json").write_text(json.dumps({"jobs": jobs}), encoding=encoding)
        code = main(["batch", str(tmp_path / "jobs.json"), "--out", str(tmp_path / "out"), *options])
        return code, {path.parent.name: json.loads(path.read_text()) for path in tmp_path.glob("out/*/result.json")}

    return batch


@pytest.fixture(scope="session")
def furnished(models, sideboard):
    """The sideboard's missing drawer and door, each with its handle."""
    return complete_all(asset_of(sideboard), Request("door"), models, []).parts


@pytest.fixture(scope="session")
def dresser():
    return textured_dresser()
