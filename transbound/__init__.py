"""Check learning bounds against exact enumeration."""
