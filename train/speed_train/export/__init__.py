"""From other libraries' models to policy files, and back."""
