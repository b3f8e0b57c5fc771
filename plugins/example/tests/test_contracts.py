from udparse.testing import ScorerContract, SelectionContract


class TestKnownWords(SelectionContract):
    name = "known_words"


class TestSharedWords(ScorerContract):
    name = "shared_words"
