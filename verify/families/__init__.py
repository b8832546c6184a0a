"""Families of instances: listed in order of size, drawn and shrunk."""
