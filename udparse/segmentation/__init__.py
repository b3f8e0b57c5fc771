"""From raw text to sentences, tokens and words.

`characters` cuts a text into atoms, `token_ends` joins those into tokens, `multiwords` finds their
words, and `sentence_ends` groups them. `segmenter` runs these steps and learns them.

Learned weights correct the general rules, and mean something else under other rules. So a stored
segmenter keeps the rules of its format version.
"""

FORMAT_VERSION = 2
