"""Puts the runtime's messages, which also serve job files, in the words of the sidebar."""

import re

# Each pattern with what stands in its place.
BUTTONS = (
    (r"Set `units` to [^.]*\.|Check `units`\.", "Check its scale, and Unit Scale in the scene's properties."),
    (r" ?\(in a job file[^)]*\)|,? or give `\w+`", ""),
    (r"Marks are in metres[^.]*\.", "Press Mark Slot and click the furniture."),
    (r"Mark one and ask for a drawer or door", "Choose Drawer or Door, press Mark Slot and click the opening"),
    (r"Mark an opening, cut a cavity, or ask for a door", "Press Mark Slot and click an opening, or choose Door"),
    (r"Mark (the middle of the opening|the front)", r"Press Mark Slot and click \1"),
    (r"Mark a drawer, door or lid", "Click a drawer, door or lid"),
    (r"Try another seed, mark, hinge side or clearance", "Try another Seed, Hinge or Clearance, or press Mark Slot"),
    (r"Add `grip` for its handle or knob", "Handle, under Options, gives it a handle or knob"),
    (r"use Make Openable", "press Make Openable"),
)
UNMARKED = (r"\b(at|behind|under) the mark\b", "there"), (r"\bThe mark\b", "The place"), (r"\bthe mark\b", "the place")


def in_sidebar_words(message: str, is_marked: bool) -> str:
    """A job's key that is left over has a setting of the same name."""
    for pattern, words in (*BUTTONS, *(() if is_marked else UNMARKED)):
        message = re.sub(pattern, words, message)
    return re.sub(r"`(\w+)`", lambda key: key[1].replace("_", " ").title(), message)
