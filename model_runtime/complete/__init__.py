"""Complete Part, Complete All and Find Slots."""
