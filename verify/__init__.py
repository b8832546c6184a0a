"""What is true, and the judgement of claims against it."""
