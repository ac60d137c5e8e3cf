"""Articles to mentions of people."""
