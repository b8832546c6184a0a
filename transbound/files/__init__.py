"""Reading what users type and save, and writing their files."""
