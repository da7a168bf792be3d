"""The PhysPart tab of the 3D view's sidebar."""
