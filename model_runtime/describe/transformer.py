"""ArtFormer's articulation transformer, with an adapter for each frozen encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..networks.autoencoder import mlp
from ..networks.names import NamedRows, Names
from .features import FEATURE_ROWS
from .questions import AFTER, DOORS_LEFT, DRAWERS_LEFT, FORM, MOST_LEFT
from .tree import BOX, DEPTH, GRID, LABEL, SLOTS
from .vocabulary import NUMBERS

WIDTH, HEADS, LAYERS, PATH = 192, 4, 4, 24
WORD_FEATURES = 512
PATCH_FEATURES, PATCHES, MAP = 384, 16, 64
LIKENESSES = 512
CHOICES = GRID + 1  # for any slot
COUNTED = 16  # the picture's tokens tell apart the counts below this
# A picture's maps: the density and the cover of drawers and of doors, and the cover of the whole object.
DENSITY, COVER, WHOLE, MAPS = slice(0, 2), slice(2, 4), 4, 5
STATED_GAIN = 6.0  # what is stated starts out with no effect, and must soon weigh as much as a node
Past = list[Tensor]  # a layer's keys and values of the rounds so far, side by side; empty before the first


class _Attention(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.query = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH)
        self.key_value, self.out = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(
        self, tokens: Tensor, allowed: Tensor, memory: Tensor | None = None, past: Past | None = None
    ) -> tuple[Tensor, Tensor]:
        """The tokens after attending to `memory` or to themselves, and how much they did, (batch, heads, n, m)."""
        normed = self.norm(tokens)
        known = self.key_value(normed if memory is None else memory)
        if past is not None:
            past[:] = [known := torch.cat([*past, known], dim=1)]
        query, key, value = (
            part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (self.query(normed), *known.chunk(2, dim=-1))
        )
        scores = query @ key.transpose(2, 3) * (WIDTH / HEADS) ** -0.5
        weights = scores.masked_fill(~allowed[:, None], -1e4).softmax(dim=-1)
        return tokens + self.out((weights @ value).transpose(1, 2).flatten(2)), weights


class _Layer(nn.Module):
    def __init__(self, conditioned: bool) -> None:
        super().__init__()
        self.own, self.cross = _Attention(), _Attention() if conditioned else None
        self.mix = nn.Sequential(nn.LayerNorm(WIDTH), mlp(WIDTH, 2 * WIDTH, WIDTH))

    def forward(
        self, tokens: Tensor, allowed: Tensor, *memory: Tensor, past: Past | None = None
    ) -> tuple[Tensor, Tensor]:
        tokens, weights = self.own(tokens, allowed, past=past)
        if self.cross:
            tokens, weights = self.cross(tokens, memory[1][:, None], memory[0])
        return tokens + self.mix(tokens), weights


class WordAdapter(nn.Module):
    def __init__(self, features: int = WORD_FEATURES) -> None:
        super().__init__()
        self.enter = nn.Sequential(nn.LayerNorm(features), nn.Dropout(0.1), nn.Linear(features, WIDTH))
        self.neighbours = nn.Linear(2 * WIDTH, WIDTH)  # a number belongs to the words next to it
        self.layers = nn.ModuleList(_Layer(False) for _ in range(2))
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, words: Tensor, present: Tensor) -> Tensor:
        tokens = self.enter(words) * present[..., None]
        padded = F.pad(tokens, (0, 0, 1, 1))
        tokens = tokens + self.neighbours(torch.cat([padded[:, :-2], padded[:, 2:]], dim=-1))
        for layer in self.layers:
            tokens = layer(tokens, present[:, None])[0]
        return self.norm(tokens)


class PictureAdapter(nn.Module):
    """Besides its tokens it draws maps that sum to the numbers of drawers and of doors: that teaches it to count."""

    def __init__(self, features: int = PATCH_FEATURES) -> None:
        super().__init__()
        self.enter = nn.Sequential(nn.LayerNorm(features), nn.Dropout(0.1), nn.Linear(features, MAP))
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Conv2d(MAP, MAP, 3, padding=reach, dilation=reach), nn.SiLU(), nn.Conv2d(MAP, MAP, 1))
            for reach in (1, 2, 1, 4, 2, 1)
        )
        self.context = nn.ModuleList(nn.Linear(MAP, MAP) for _ in self.blocks)
        self.maps = nn.Conv2d(MAP, MAPS, 1)
        self.regions, self.places = nn.Linear(MAP + 2, WIDTH), nn.Parameter(0.3 * torch.randn(16, WIDTH))
        self.whole = mlp(MAP + 2 * COUNTED, WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        """From (batch, rows, columns, features) to tokens, and to maps, (batch, MAPS, rows, columns)."""
        cells = self.enter(patches).permute(0, 3, 1, 2)
        for block, context in zip(self.blocks, self.context, strict=True):
            cells = cells + block(cells + context(cells.mean(dim=(2, 3)))[..., None, None])
        maps = self.maps(cells).float()
        density, cover = 0.1 * F.softplus(maps[:, :2] - 3), maps[:, 2:].sigmoid()
        counts = density.sum(dim=(2, 3)).detach()[..., None]
        nearness = (1 - (counts - torch.arange(COUNTED, device=counts.device)).abs()).relu()
        whole = self.whole(torch.cat([cells.mean(dim=(2, 3)), 4 * nearness.flatten(1)], dim=1))
        regions = F.adaptive_avg_pool2d(torch.cat([cells, 4 * cover[:, :2]], dim=1), 4).flatten(2).transpose(1, 2)
        tokens = torch.cat([whole[:, None], self.regions(regions) + self.places], dim=1)
        return self.norm(tokens), torch.cat([density, cover], dim=1)


class _TreePositions(nn.Module):
    """Eq. 5 and 6: a bidirectional GRU codes the path to each node, and a node's and its ancestors' are joined."""

    def __init__(self) -> None:
        super().__init__()
        self.narrow = nn.Linear(WIDTH, 2 * PATH)
        self.gru = nn.GRU(2 * PATH, PATH, batch_first=True, bidirectional=True)
        self.widen = nn.Linear(DEPTH * 2 * PATH, WIDTH)

    def forward(self, nodes: Tensor, paths: Tensor) -> Tensor:
        batch, real = torch.arange(len(nodes), device=nodes.device)[:, None, None], paths > 0
        steps = (self.narrow(nodes)[batch, paths] * real[..., None]).flip(2)[real[..., 0]]
        codes = nodes.new_zeros(*paths.shape[:2], 2 * PATH)
        with torch.autocast(nodes.device.type, enabled=False):
            codes[real[..., 0]] = self.gru(steps.float())[1].transpose(0, 1).flatten(1) if len(steps) else 0.0
        return self.widen(codes[batch, paths].flatten(2))


def _slot_table() -> Tensor:
    """An embedding for each value of each slot. Neighbouring places and lengths start out alike."""
    table = torch.randn(SLOTS, CHOICES, WIDTH)
    waves = torch.arange(CHOICES)[:, None] * torch.randn(6, 1, WIDTH) * 0.08 + torch.rand(6, 1, WIDTH) * 2 * torch.pi
    table[BOX] = 0.4 * table[BOX] + 1.3 * waves.cos()
    return table.flatten(0, 1) / 3


class ArticulationTransformer(NamedRows):
    likenesses: Tensor  # what the picture encoder makes of some objects of every kind
    familiar: Tensor  # the direction in which those differ from other things
    label_choices: Tensor  # for each label's number, the choice that the weights know it as; -1 if they do not

    def __init__(self) -> None:
        super().__init__(labels=tuple(NUMBERS))
        self.register_buffer("label_choices", torch.arange(CHOICES), persistent=False)
        self.words, self.picture = WordAdapter(), PictureAdapter()
        self.register_buffer("likenesses", torch.zeros(LIKENESSES, PATCH_FEATURES))
        self.register_buffer("familiar", torch.zeros(PATCH_FEATURES))
        self.slots = nn.Parameter(_slot_table())
        self.forms = nn.Embedding(4, WIDTH)
        self.left = nn.Embedding((MOST_LEFT + 1) * 2, WIDTH)
        self.stated = nn.Parameter(torch.zeros(FEATURE_ROWS, WIDTH))
        self.positions: nn.Module = _TreePositions()
        self.layers = nn.ModuleList(_Layer(True) for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.asked = nn.Parameter(torch.randn(SLOTS, WIDTH))
        self.head = mlp(WIDTH, 256, 256, CHOICES)

    def adopt(self, state: dict[str, Tensor], theirs: Names) -> None:
        """All slots share `head`, so its rows cannot be reordered: labels are translated on the way in and out."""
        if "stated" not in state:
            state = state | self._widened(state)
        self.load_state_dict(state)
        self.learnt, choices = theirs, {name: choice for choice, name in enumerate(theirs["labels"])}
        self.label_choices[: len(NUMBERS)] = torch.tensor([choices.get(name, -1) for name in NUMBERS])
        self.label_choices[len(NUMBERS) : len(choices)] = -1

    def _widened(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        """Release 0.2's weights are told nothing that is stated, count to twelve, and map only fronts."""
        wider = {name: self.state_dict()[name].clone() for name in ("stated", "left.weight")}
        wider["left.weight"].view(2, -1, WIDTH)[:, :COUNTED] = state["left.weight"].view(2, COUNTED, WIDTH)
        maps = {name: state[name] for name in ("picture.maps.weight", "picture.maps.bias")}
        return wider | {name: torch.cat([rows, rows[2:].mean(dim=0, keepdim=True)]) for name, rows in maps.items()}

    def logits(self, read: Tensor, slot: int) -> Tensor:
        """Of each choice for a slot, (..., CHOICES). A label that the weights do not know is ruled out."""
        logits = self.head(read)
        if slot != LABEL:
            return logits
        return logits[..., self.label_choices].masked_fill(self.label_choices < 0, -torch.inf)

    def _rows(self, values: Tensor) -> Tensor:
        """Where the values of a node's slots, (..., SLOTS), stand in the table."""
        slots = torch.arange(SLOTS, device=values.device)
        return torch.where(slots == LABEL, self.label_choices[values].clamp(min=0), values) + CHOICES * slots

    def tokens(self, values: Tensor, paths: Tensor, questions: Tensor, stated: Tensor) -> Tensor:
        """One for each question. `stated` holds each object's rows of features."""
        nodes = F.embedding(self._rows(values), self.slots).sum(dim=2)
        nodes = nodes + self.positions(nodes, paths)
        tokens = nodes[torch.arange(len(nodes), device=nodes.device)[:, None], questions[..., AFTER]]
        tokens = tokens + self.forms(questions[..., FORM]) + self.left(questions[..., DRAWERS_LEFT])
        tokens = tokens + self.left(questions[..., DOORS_LEFT] + MOST_LEFT + 1)
        return tokens + STATED_GAIN * F.embedding(stated, self.stated, padding_idx=0).sum(dim=1, keepdim=True)

    def forward(
        self, tokens: Tensor, allowed: Tensor, memory: Tensor, present: Tensor, pasts: list[Past] | None = None
    ) -> tuple[Tensor, Tensor]:
        """A state for each token, and its attention to `memory`. It is `allowed` to see its own and earlier rounds."""
        attention = []
        for number, layer in enumerate(self.layers):
            tokens, weights = layer(tokens, allowed, memory, present, past=pasts and pasts[number])
            attention.append(weights.detach())
        return self.norm(tokens), torch.stack(attention).mean(dim=(0, 2))

    def chosen(self, values: Tensor, slot: int) -> Tensor:
        """What a slot's value adds to the state from which the later slots are chosen."""
        return self.slots[(self.label_choices[values].clamp(min=0) if slot == LABEL else values) + CHOICES * slot]

    def slot_states(self, states: Tensor, values: Tensor) -> Tensor:
        """A node's slots are chosen in turn. What `head` reads for each, given those before it, (SLOTS, n, WIDTH)."""
        earlier = torch.ones(SLOTS, SLOTS, device=values.device).tril(-1)
        before = (earlier @ F.embedding(self._rows(values).T, self.slots).flatten(1)).view(SLOTS, -1, WIDTH)
        return before + states + self.asked[:, None]
