import pickle
import re
import runpy
from pathlib import Path
from string import Formatter

import pytest

from eigenlens.core.messages import (
    best_language,
    languages,
    listing,
    message,
    paragraph,
    plural,
    use_language,
)

TOOL = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "catalogues.py"))
HAN = "[\u4e00-\u9fff]"


def forms(words):
    return (words,) if isinstance(words, str) else tuple(words)


def fields(template):
    """With their format specs, and with those that argparse fills."""
    own = {field[1:] for field in Formatter().parse(template) if field[1] is not None}
    return own | set(re.findall(r"%\(\w+\)s", template))


def translations(language):
    catalogue = TOOL["read"](TOOL["LOCALES"] / f"{language}.po")
    return [entry for entry in catalogue if entry.id]


@pytest.mark.parametrize("language", languages()[1:])
def test_every_message_is_translated_and_none_is_stale(language):
    entries = translations(language)
    needed, listed = {entry.id for entry in TOOL["in_source"]() if entry.id}, {entry.id for entry in entries}
    missing, stale, unfinished = needed - listed, listed - needed, TOOL["unfinished"](entries)
    assert (missing, stale, unfinished) == (set(), set(), []), "run docs/catalogues.py, and translate"


def test_nested_calls_are_found_and_a_built_template_is_refused(tmp_path):
    source = tmp_path / "source.py"
    source.write_text("""text("a {b}", b=listing(plural("c", "cs", n) for n in f"{message('d' 'e')}"))""")
    assert list(TOOL["templates_in"](source)) == ["a {b}", ("c", "cs"), "de"]
    source.write_text("text(f'{count} rows')")
    with pytest.raises(ValueError, match="must be a literal"):
        list(TOOL["templates_in"](source))


@pytest.mark.parametrize("language", languages()[1:])
def test_a_translation_has_the_fields_of_its_original(language):
    assert [
        entry.id
        for entry in translations(language)
        if any(each and fields(each) != fields(forms(entry.id)[-1]) for each in forms(entry.string))
    ] == []


def test_chinese_sentences_are_in_chinese_with_its_punctuation():
    said = [(forms(entry.id)[-1], forms(entry.string)[0]) for entry in translations("zh")]
    wordy = [each for original, each in said if re.search(r"\b[a-z]{3,}\b", re.sub(r"{.*?}", "", original))]
    assert {each for each in wordy if not re.search(HAN, each)} == {"log(1 + x)", "log cosh", "Wilks Λ"}
    assert [each for _, each in said if re.search(rf"{HAN}[,;:?!(]|{HAN}\.(?!\w)", each)] == []


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("principal component analysis", "主成分分析"),
        ("kernel principal component analysis", "核主成分分析"),
        ("scree chart", "碎石图"),
        ("perplexity", "困惑度"),
        ("Laplacian eigenmaps", "拉普拉斯特征映射"),
        ("loadings?", "载荷"),
        ("communality", "共同度"),
        ("eigenvalues?", "特征值"),
        ("eigenvectors?", "特征向量"),
        ("singular values?", "奇异值"),
        ("covariances?", "协方差"),
        ("cross-validated", "交叉验证"),
    ],
)
def test_one_thing_has_one_chinese_term(english, chinese):
    about = [each for each in translations("zh") if re.search(rf"(?i)\b{english}\b(?!:)", forms(each.id)[-1])]
    assert about
    assert [each.id for each in about if not re.search(chinese, forms(each.string)[0])] == []


def test_a_message_from_a_worker_is_translated_where_it_is_shown():
    one, many = (
        "{count} constant feature takes no part in the model: {names}.",
        ("{count} constant features take no part in the model: {names}."),
    )
    sent = pickle.loads(pickle.dumps(plural(one, many, 3, names=listing(["{a}", message("Label"), "c"], 2))))
    with use_language("zh"):
        assert str(sent) == "有 3 个特征为常数，未参与建模：{a}、标签，另有 1 个。"
    assert str(sent) == "3 constant features take no part in the model: {a}, Label and 1 more."


def test_only_english_puts_a_space_between_sentences():
    advice = [message("Use fewer rows."), message("Try degree 3.")]
    assert paragraph(advice) == "Use fewer rows. Try degree 3."
    with use_language("zh"):
        assert paragraph(advice) == "请减少行数。可将次数设为 3。"


@pytest.mark.parametrize(
    ("wishes", "language"),
    [
        *[([tag, "en"], "zh") for tag in ("zh", "zh-CN", "zh-TW", "ZH-Hans", "zh_CN.UTF-8")],
        (["fr", "zh-HK"], "zh"),
        (["en-GB", "zh"], "en"),
        (["zha", "*", ""], "en"),
    ],
)
def test_the_first_wish_that_can_be_met_decides(wishes, language):
    assert best_language(wishes) == language


def test_the_variable_sets_the_language_unless_a_visitor_has_their_own(monkeypatch):
    monkeypatch.setenv("EIGENLENS_LANG", "zh_CN")
    assert str(message("Perplexity")) == "困惑度"
    with use_language("en"):
        assert str(message("Perplexity")) == "Perplexity"
