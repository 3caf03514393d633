"""Which chains carry which families, and which of them a build uses."""
