"""What a prompt states in so many words: sizes, counts, features and finishes. The network reads the rest."""
