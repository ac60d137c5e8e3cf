"""What every result has: summary, convergence, comparison."""
