"""The hidden Markov tensor model: when did the structure of a network break?"""
