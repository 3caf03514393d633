"""The electrostatic potential at a mesh's vertices."""
