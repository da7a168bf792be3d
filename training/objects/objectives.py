"""What the articulation transformer is trained to minimise."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ...model_runtime.describe.questions import ANSWER, FORM, ROUND, START
from ...model_runtime.describe.transformer import ArticulationTransformer
from ...model_runtime.describe.tree import CODE, LABEL, USED
from ...model_runtime.describe.vocabulary import LABELS
from ..dataset import Batch
from .examples import NO_ROUND

PLAN_WEIGHT = 3.0  # of the root's label, counts and size: all else follows from them
# A caption tells most about labels, and nothing about codes, whose noise would drown the rest.
SLOT_WEIGHTS = torch.tensor([6.0, *[1] * (CODE.start - 1), *[0.1] * (CODE.stop - CODE.start)])
SLOTS_PER_OBJECT = 100
ROWS_AT_ONCE = 256  # in bfloat16, the CPU compiles a kernel for each new shape


def tree_loss(network: ArticulationTransformer, batch: Batch, memory: Tensor, present: Tensor, codes: Tensor) -> Tensor:
    """`codes` holds the geometry codes of real shapes for each label, (labels, shapes, books)."""
    rows, asked = int(batch["paths"].max()) + 1, int((batch["questions"][..., ROUND] != NO_ROUND).sum(dim=1).max())
    values, paths, questions = (
        batch[name][:, :n].long() for name, n in (("values", rows), ("paths", rows), ("questions", asked))
    )
    objects = torch.arange(len(values), device=values.device)[:, None]
    shapes = torch.randint(codes.shape[1], (len(values), len(LABELS)), device=values.device)  # siblings are alike
    values[..., CODE.start : CODE.start + codes.shape[2]] = codes[
        values[..., LABEL], shapes[objects, values[..., LABEL]]
    ]
    tokens = network.tokens(values, paths, questions, batch["stated"].long())
    states = network(tokens, questions[:, :, None, ROUND] >= questions[:, None, :, ROUND], memory, present)[0]
    real = (questions[..., ROUND] != NO_ROUND) & ~batch["kept"][objects, questions[..., ANSWER]]
    answers = values[objects, questions[..., ANSWER]][real]
    used = torch.as_tensor(USED, device=values.device)[answers[:, LABEL]].T
    read = network.slot_states(states[real], answers)[used]
    logits = network.head(F.pad(read, (0, 0, 0, -len(read) % ROWS_AT_ONCE)))[: len(read)]
    is_root = questions[..., FORM][real] == START
    weights = torch.where(is_root, PLAN_WEIGHT, SLOT_WEIGHTS.to(values.device)[:, None])[used]
    choices = torch.cat([network.label_choices[answers[:, :1]], answers[:, 1:]], dim=1)  # the label is the first
    losses = weights * F.cross_entropy(logits.float(), choices.T[used], reduction="none")
    return losses.sum() / (len(values) * SLOTS_PER_OBJECT)


def map_losses(maps: Tensor, truth: Tensor) -> dict[str, Tensor]:
    errors = (maps - truth)[:, :2]
    return {
        "density": 0.3 * errors.abs().sum(dim=(1, 2, 3)).mean(),
        "count": 0.3 * errors.sum(dim=(2, 3)).abs().mean(),
        "cover": 3 * F.binary_cross_entropy(maps[:, 2:], truth[:, 2:].float().clamp(max=1)),
    }
