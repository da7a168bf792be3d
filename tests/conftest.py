import bpy
import numpy as np
import physpart
import pytest
from physpart.model_runtime.furniture import Furniture
from physpart.model_runtime.networks.models import Models
from physpart.model_runtime.pipeline import complete
from physpart.model_runtime.request import Request
from physpart.tools import samples


@pytest.fixture(scope="session")
def models():
    return Models.load()


@pytest.fixture(scope="session")
def make(models):
    """Completes one part, by default without siblings, and insists that it passed its check."""

    def make(triangles, kind, mark=None, **options):
        request = Request(kind, mark, **{"match_siblings": False} | options)
        part = complete(Furniture(triangles), request, models)[0].part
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
