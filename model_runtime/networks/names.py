"""Weights list the kinds, styles, shapes and labels that they learnt, so a release may add or reorder any."""

import json
from collections.abc import Collection, Sequence
from typing import TypeVar

from torch import Tensor, nn

from ..errors import PartError

Names = dict[str, Sequence[str]]  # "kinds", "styles", "shapes" or "labels", each in the order that a network counts
UNLEARNT = ""  # stands in a list for a name that the network has room for, but was not trained on
Network = TypeVar("Network", bound=nn.Module)

# Files of format 1 state no lists. All were trained on these.
_STYLES_1 = "plain,grooved,low,slab,shaker,raised,glazed,appliance,round,bar,d,bow,cup,flat,turned,dial"
_FORMAT_1 = {
    "kinds": "drawer,door,handle,knob",
    "styles": _STYLES_1,
    "shapes": f"{_STYLES_1},block,moulded top,bracket base,tapered leg,turned leg,burner,keypad,buttons,panel lid,"
    "domed lid,keyboard,screen,stick,plug,bottle,wine bottle,flask,jar,screw cap,spout cap",
    "labels": "end,unknown,dresser,sideboard,wardrobe,nightstand,cabinet,tv stand,file,bookcase,table,coffee table,"
    "desk,microwave,oven,dishwasher,fridge,safe,box,chest,laptop,bottle,usb stick,carcass,framed carcass,housing,"
    "strongbox,block piece,moulded top piece,bracket base piece,keypad piece,buttons piece,keyboard piece,stick piece,"
    "plug piece,bottle piece,wine bottle piece,flask piece,jar piece,square leg,tapered leg,turned leg,burner,"
    "plain drawer,shaker drawer,raised drawer,slab door,shaker door,raised door,glazed door,appliance door,niche,"
    "flat lid,panel lid,domed lid,screen,square cap,screw cap,spout cap,bar handle,d handle,bow handle,cup handle,"
    "flat handle,knob,dial,too many",
}


class NamedRows(nn.Module):
    """A network with parameters whose rows stand for names."""

    def __init__(self, **names: Sequence[str]) -> None:
        super().__init__()
        self.names: Names = names  # as this release counts them
        self.learnt: Names = names  # as its file states them

    def rows(self, names: Names) -> dict[str, Sequence[object]]:
        """For each such parameter, what its rows stand for in a network with those lists."""
        return {}

    def mark_learnt(self, learnt: Collection[str]) -> None:
        self.learnt = {key: [name if name in learnt else UNLEARNT for name in own] for key, own in self.names.items()}

    def adopt(self, state: dict[str, Tensor], theirs: Names) -> None:
        """Loads a state that was trained on those lists. A row that it lacks starts as the mean of the others."""
        for parameter, own in self.rows(self.names).items():
            stored = dict(zip(self.rows(theirs)[parameter], range(len(state[parameter])), strict=True))
            table = state[parameter].float()
            state[parameter] = table.mean(dim=0).expand(len(own), *table.shape[1:]).clone()
            known = [number for number, row in enumerate(own) if row in stored]
            state[parameter][known] = table[[stored[own[number]] for number in known]]
        self.load_state_dict(state)
        self.mark_learnt({name for names in theirs.values() for name in names})

    def knows(self, name: str) -> bool:
        return any(name in names for names in self.learnt.values())

    def require(self, name: str) -> None:
        if not self.knows(name):
            raise PartError(
                f'These weights were not trained on "{name}". Choose other weights, or teach it to them with '
                "`physpart train --data`."
            )


def stated_names(network: nn.Module) -> dict[str, str]:
    """The lists, as a weight file's metadata."""
    return {key: json.dumps(names) for key, names in network.learnt.items()} if isinstance(network, NamedRows) else {}


def filled(network: Network, state: dict[str, Tensor], metadata: dict[str, str]) -> Network:
    """The network with a weight file's tensors in it, ready to run."""
    if not isinstance(network, NamedRows):
        network.load_state_dict(state)
    elif metadata["format"] == "1":
        network.adopt(state, {key: _FORMAT_1[key].split(",") for key in network.names})
    else:
        network.adopt(state, {key: json.loads(metadata[key]) for key in network.names})
    return network.eval().requires_grad_(False)
