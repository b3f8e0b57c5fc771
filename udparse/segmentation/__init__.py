"""From raw text to sentences, tokens and words.

`characters` cuts a text into atoms, `token_ends` joins those into tokens, `multiwords` finds their
words, and `sentence_ends` groups them. `segmenter` runs these steps and learns them.
"""
