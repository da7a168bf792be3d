"""Adjust Last Operation, for the operators whose settings are in the sidebar."""

from typing import Any

from bpy.types import Context, PropertyGroup

from .job import JobOperator

TIED = {"get", "set", "update"}  # what ties a property to the scene


def mirror(group: type[PropertyGroup], name: str) -> Any:
    """A property for an operator, like the group's of that name."""
    declared = group.__annotations__[name]
    return declared.function(**{key: value for key, value in declared.keywords.items() if key not in TIED})


class Adjustable(JobOperator):
    """A property given by a script or in Adjust Last Operation goes to the sidebar. The rest come from it."""

    def settings(self, context: Context) -> PropertyGroup:
        return context.scene.physpart

    def prepare(self, context: Context) -> None:
        settings = self.settings(context)
        for name in (one.identifier for one in self.properties.bl_rna.properties if one.is_runtime):
            if not hasattr(settings, name):
                continue
            if not self.properties.is_property_set(name, ghost=False):
                setattr(self, name, getattr(settings, name))
            elif getattr(settings, name) != getattr(self, name):
                setattr(settings, name, getattr(self, name))
