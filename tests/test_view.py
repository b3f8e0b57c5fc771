from dataclasses import replace
from itertools import combinations

import pytest
from browser import browser, visit  # noqa: F401
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.sentence import NO_HEAD, Sentence
from udparse.drawing import Diagram, draw

# ruff: noqa: F811  (fixtures are imported)

CROSSING = Sentence.of(
    ["A", "letter", "came", "yesterday", "from", "Inverness-shire"],
    ["DET", "NOUN", "VERB", "ADV", "ADP", "PROPN"],
    [2, 3, 0, 3, 6, 2],
    ["det", "nsubj", "root", "advmod", "case", "nmod"],
)
HEBREW = Sentence.of(["Dana", "קראה", "ספר", "."], heads=[2, 0, 2, 2])
BOXES = """figure => ['.form', '.arc'].map(kind => [...figure.querySelectorAll(kind)].map(
    element => ({...element.getBoundingClientRect().toJSON(), ...element.dataset})))"""


@pytest.fixture
def view(cli, tmp_path):
    def run(sentences, *options, gold=None):
        for key, found in ("input", sentences), ("gold", gold):
            if found is not None:
                path = tmp_path / f"{key}.conllu"
                path.write_text("".join(s.to_conllu() for s in found), encoding="utf-8")
                options = (f"{key}={path}", *options)
        return cli("view", f"output={tmp_path / 'trees.html'}", *options)

    return run


@pytest.fixture
def show(view, visit, tmp_path):
    def run(*arguments, **options):
        assert view(*arguments, **options).status == 0
        return visit(tmp_path / "trees.html")

    return run


def words_of(page, selector):
    return sorted(int(arc.get_attribute("data-word")) for arc in page.locator(selector).all())


@pytest.mark.parametrize(("sentence", "way"), [(CROSSING, 1), (HEBREW, -1)])
def test_words_are_in_reading_order_and_arcs_join_them(show, sentence, way):
    words, arcs = show([sentence]).locator("figure").evaluate(BOXES)
    middles = [word["x"] + word["width"] / 2 for word in words]
    assert middles == sorted(middles)[::way]
    assert len(arcs) == len(sentence)
    for arc in arcs:
        word = int(arc["word"]) - 1
        tip, tail = sorted([arc["left"], arc["right"]], key=lambda x: abs(x - middles[word]))
        assert tip == pytest.approx(middles[word], abs=1.5)
        assert tail == pytest.approx(middles[(sentence.heads[word] or word + 1) - 1], abs=18)
        assert arc["bottom"] <= words[word]["top"]


def test_doubtful_arcs_come_from_misc_and_from_the_comment(show):
    misc = ("Confidence=0.43", "A=b|Confidence=0.93", "Confidence=low", "_", "_", "Confidence=0.6")
    sentence = replace(CROSSING, misc=misc, comments=("# highlight tokens = 4 x 70",))
    page = show([sentence, HEBREW])
    assert words_of(page, ".arc.doubtful") == [1, 4]
    assert page.locator(".arc.doubtful[data-word='1']").inner_text() == "det 0.43"
    page.get_by_label("only the 1 marked sentence").check()
    assert page.locator("figure:visible").count() == 1
    assert words_of(show([sentence], "threshold=0.7"), ".arc.doubtful") == [1, 4, 6]


def test_differences_from_the_gold_are_marked(show):
    parsed = replace(
        CROSSING,
        upos=("PRON", *CROSSING.upos[1:]),
        heads=(2, 3, 0, 3, 3, 3),
        deprels=("det", "nsubj:pass", "root", "obl", "case", "nmod"),
    )
    page = show([parsed], gold=[replace(CROSSING, heads=(2, 3, 0, 3, NO_HEAD, 2))])
    assert words_of(page, ".arc.wrong") == words_of(page, ".arc.gold") == [4, 6]
    assert page.locator(".arc.gold[data-word='6']").get_attribute("data-head") == "2"
    assert page.locator("del, ins").all_inner_texts() == ["PRON", "DET"]
    assert "2 arcs, 1 tag" in page.locator(".udparse-key").inner_text()


def test_text_from_the_file_stays_text(show):
    text = "\"'><img src=x><script>alert(1)</script>{{7*7}}&amp;"
    sentence = replace(
        Sentence.of([text, "b"], [text, "X"], [0, 1], [text, text]),
        lemmas=(text, text),
        misc=(text, text),
        comments=(f"# sent_id = {text}", f"# text = {text}"),
        inserts=((0, f"1-2\t{text}" + "\t_" * 8),),
    )
    page = show([sentence])
    assert page.locator("img, script").count() == 0
    for part in ".form", ".tag", ".label", ".token", ".name", ".text":
        assert page.locator(part).first.text_content() == text


def test_a_long_sentence_scrolls_within_the_page(show):
    page = show([Sentence.of(["w" * 5000, *["word"] * 1999], heads=range(2000))])
    assert page.locator(".arc").count() == 2000
    overflow = "element => element.scrollWidth - element.clientWidth"
    assert page.locator(".scroll").evaluate(overflow) > 100_000
    assert page.locator("html").evaluate(overflow) == 0


def test_a_sentence_draws_itself_and_leaves_its_surroundings_alone(visit, tmp_path):
    cell = tmp_path / "cell.html"
    partial = replace(CROSSING, heads=(2, NO_HEAD, 0, NO_HEAD, 6, NO_HEAD))
    cell.write_text(f'<p class="arc word label">out</p>{draw(partial)}', encoding="utf-8-sig")
    page = visit(cell)
    assert words_of(page, "figure .arc") == [1, 3, 5]
    assert page.locator("figure .arc").first.bounding_box()["height"] > 10
    assert page.locator("p").evaluate("p => getComputedStyle(p).position") == "static"


@given(st.integers(1, 12).flatmap(lambda n: st.lists(st.integers(-1, n), min_size=n, max_size=n)))
def test_arcs_that_overlap_never_share_a_level(heads):
    arcs = Diagram(Sentence.of("w" * len(heads), heads=heads)).arcs
    assert len(arcs) == len(heads) - heads.count(NO_HEAD)
    for one, other in combinations(arcs, 2):
        if max(one.span[0], other.span[0]) < min(one.span[1], other.span[1]):
            assert one.level != other.level


def test_mistakes_are_explained_and_leave_no_page(view, tmp_path):
    assert "is empty" in view([]).err
    assert "words differ in sentence 1" in view([CROSSING], gold=[HEBREW]).err
    assert "from 0 to 1" in view([CROSSING], "threshold=50").err
    overwrite = f"output={tmp_path / 'gold.conllu'}"
    assert "overwrite the input" in view([CROSSING], overwrite, gold=[CROSSING]).err
    assert not (tmp_path / "trees.html").exists()


def test_without_an_output_the_page_is_printed(cli):
    done = cli("view", "input=sample_target")
    assert done.out.startswith("<!doctype html>")
    assert done.out.endswith("</html>")


def test_glosses_stand_under_the_words_and_the_translation_under_the_tree(show):
    sentence = replace(
        Sentence.of(["paleka", "mina"], heads=[0, 1]),
        misc=("Gloss=went|MSeg=pal-eka|MGloss=go-PST", "Gloss=<b>I</b>"),
        comments=("# text_en = <b>I</b> went.",),
    )
    page = show([sentence, HEBREW])
    assert page.locator(".morphs").all_inner_texts() == ["pal-eka", "mina"]
    assert page.locator(".gloss").all_inner_texts() == ["go-PST", "<b>I</b>"]
    assert page.locator(".translation").all_inner_texts() == ["<b>I</b> went."]
    parts = ".arc", ".form", ".morphs", ".gloss", ".tag", ".translation"
    tops = [page.locator(part).first.bounding_box()["y"] for part in parts]
    assert tops == sorted(set(tops))


def test_the_page_has_glosses_translations_and_another_schemes_whole_labels(view, tmp_path):
    gold = Sentence.of("abcd", heads=[2, 0, 2, 2], deprels=["subj", "root", "comp:obj", "comp:obl"])
    parsed = replace(gold, deprels=("subj", "root", "comp:obl", "comp:obl"))
    view([replace(parsed, misc=("Gloss=dog",) * 4, comments=("# text_fr = Oui",))], gold=[gold])
    page = (tmp_path / "trees.html").read_text(encoding="utf-8")
    assert "differences: 1 arc," in page and ">dog</span>" in page and ">Oui</q>" in page
