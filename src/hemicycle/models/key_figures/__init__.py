"""Key figures in the news: who is named, with whom, and when that changed."""
