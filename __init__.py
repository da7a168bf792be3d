"""PhysPart: completes furniture with a part that is proven to move."""
