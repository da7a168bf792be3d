"""Mark as Asset: hands the furniture, with its rig, to the Asset Browser."""

import bpy
from bpy.types import Collection, Context, Object

from ..physpart_blender import rig
from ..physpart_blender.cabinet import family
from ..physpart_blender.parts import collection_for, new_collection
from ..physpart_blender.selection import holder_of, main_object, pieces_of_furniture


def _own_collection(context: Context, body: Object, objects: set[Object]) -> Collection:
    """The collection that holds just these objects. If there is none, they move to a new one."""
    for collection in body.users_collection:
        if collection != context.scene.collection and set(collection.all_objects) == objects:
            return collection
    collection = new_collection(body.name, collection_for(context, body))
    shown = {context.scene.collection, *context.scene.collection.children_recursive}
    for obj in objects:
        before, is_hidden = shown & set(obj.users_collection), obj.hide_get()
        collection.objects.link(obj)
        for other in (other for other in before if not other.library):
            other.objects.unlink(obj)
        context.view_layer.update()
        obj.hide_set(is_hidden)
    return collection


class MarkAsset(bpy.types.Operator):
    """Put the furniture and its rig in a collection of their own, and mark that as an asset, with a preview"""

    bl_idname = "physpart.mark_asset"
    bl_label = "Mark as Asset"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        is_usable = context.mode == "OBJECT" and obj is not None and not obj.library and obj.visible_get()
        return is_usable and any(map(rig.is_part, holder_of(obj).children_recursive))

    def execute(self, context: Context) -> set[str]:
        pieces = set().union(*pieces_of_furniture(context, [context.object]))
        body = main_object(context, pieces)
        collection = _own_collection(context, body, {one for obj in pieces for one in family(obj)})
        collection.instance_offset = body.matrix_world.translation
        collection.asset_mark()
        collection.asset_data.tags.new("PhysPart", skip_if_exists=True)
        collection.asset_generate_preview()
        self.report({"INFO"}, f"{collection.name} is an asset. Save the file in an asset library to use it elsewhere.")
        return {"FINISHED"}


CLASSES = (MarkAsset,)
