"""The coach: what a person's games say about their reactions, and an opponent at their own speed."""
