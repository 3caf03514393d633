"""Reading and writing tables, meshes and atoms."""
