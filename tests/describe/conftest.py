import pytest
from physpart.model_runtime.describe.models import object_models
from physpart.model_runtime.describe.pipeline import describe
from physpart.model_runtime.model.request import Wish


@pytest.fixture(scope="module")
def made(models, encoders):
    def made(prompt="", recipe=None, kept=None, **options):
        described = describe(Wish(prompt, **options), object_models(models.device), recipe, kept)
        assert [part.complaint for part in described.asset.parts if part.faults] == []
        return described

    return made
