"""Make Openable: static furniture in, furniture that opens out."""
