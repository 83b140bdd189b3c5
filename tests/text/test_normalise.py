import importlib.util
import string
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paracade.errors import InputError
from paracade.featurizer_ext.kernels import PlainForms, plain_form
from paracade.text import Normalised, Normaliser, letters
from paracade.text.letters import compose, has_invisible, has_look_alikes
from paracade.text.repertoire import UNICODE_VERSION, category

EVERYTHING = ("links", "mentions", "numbers")
INVISIBLE = "\0\x1b\x7f\xad\u034f\u200b\u200c\u200d\u200e\u202e\u2060\ufe0f\ufeff\U000e0041"
SPACES = " \t\n\r\x0b\x0c\x85\xa0\u2003\u2028\u202f\u2800\u3000\u3164"
CYRILLIC_TWINS = str.maketrans("aceopxyABCEHKMOPTX", "асеорхуАВСЕНКМОРТХ")
FRAGMENTS = [
    *["<b>", "</b>", "<br>", "<p>", "List<int>", "&amp;", "&#233;", "&", "<", "@", "@Ann", "/", "."],
    *["http://", "https://example.com/A", "WWW.", "bit.ly/", "42", "Free", "money", " ", " ", "  "],
]
normalise = Normaliser()

words = st.lists(
    st.text(string.ascii_letters + string.digits, min_size=1, max_size=8), min_size=1, max_size=6
)
sentences = words.map(" ".join)
ascii_texts = st.text(st.characters(min_codepoint=32, max_codepoint=126)) | st.lists(
    st.sampled_from(FRAGMENTS)
).map("".join)
any_texts = st.lists(
    st.sampled_from([*FRAGMENTS, *INVISIBLE, *SPACES, *"éоα²\u0301\ud800🔥日"]) | st.characters()
).map("".join)


def plain(text):
    return normalise(text).text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  Hello \t WORLD\n", "hello world"),
        ("Straße STRASSE İstanbul", "strasse strasse istanbul"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("ＦＲＥＥ　１２", "free 12"),
        ("𝐟𝐫𝐞𝐞 𝓯𝓻𝓮𝓮 ⓕⓡⓔⓔ 🅵🆁🅴🅴 ꜰʀᴇᴇ ғʀᴇᴇ", "free free free free free free"),
        ("I didn`t, it`s `s` and `ve`", "i didn't, it's `s` and `ve`"),
        ("ﬁne… ｶﾞ", "fine... ガ"),
        ("“don’t” — don´t", "\"don't\" - don't"),
        ("Café cafe\u0301 Łódź Việt smørrebrød", "cafe cafe lodz viet smorrebrod"),
        ("ɪꞮ ɋɊ", "ii qq"),
        ("Æsop œuvre ǽ", "aesop oeuvre ae"),
        ("f\u0336r\u0336e\u0336e\u0336", "free"),
    ],
)
def test_case_spacing_forms_and_accents_are_folded(text, expected):
    assert normalise(text) == Normalised(expected, literal=False)


@given(ascii_texts)
def test_case_makes_no_difference(text):
    # The names of entities have a case of their own.
    text = text.replace("&", "")
    assert normalise(text.upper()) == normalise(text.lower()) == normalise(text)


@given(words, st.text(SPACES, min_size=1))
def test_spacing_makes_no_difference(words, gap):
    assert plain(gap + gap.join(words) + gap) == " ".join(words).lower()


@given(st.text(st.characters(max_codepoint=0xFFFF, categories=["Lu", "Ll", "Lo", "Mn", "Zs"])))
def test_composed_and_decomposed_texts_are_the_same(text):
    text = "".join(char for char in text if category(char) != "Cn")
    assert normalise(unicodedata.normalize("NFD", text)) == normalise(unicodedata.normalize("NFC", text))


@given(
    st.text("aжก←", max_size=2),
    st.text("\u0301\u0316\u0338\u0344\u05b0\u0e38\u0e48\u0f73\uff9e←¨", min_size=30, max_size=90),
    st.sampled_from(["NFC", "NFKC"]),
)
def test_piles_of_marks_compose_as_unicode_says(base, marks, form):
    assert compose(form, base + marks) == unicodedata.normalize(form, base + marks)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fгее mоnеу", "free money"),
        ("Οh my gοd", "oh my god"),
        ("І am а dog", "i am a dog"),
        ("plеase сору", "please copy"),
        ("please сору this", "please copy this"),
        ("mо\u200bn\u0301еy", "money"),
        ("привет, send mоney", "привет, send money"),
        ("see httр://example.com/a", "see"),
    ],
)
def test_look_alikes_in_latin_text_are_folded_and_noticed(text, expected):
    assert plain(text) == expected
    assert has_look_alikes(text)


@given(sentences)
def test_swapping_every_letter_that_has_a_cyrillic_twin_changes_nothing(sentence):
    sentence = f"Check {sentence}"
    assert plain(sentence.translate(CYRILLIC_TWINS)) == sentence.lower()


@pytest.mark.parametrize(
    "text",
    [
        "сосна",
        "привет, а ты где? ok",
        "я в москве с iphone",
        "он и она in love forever",
        "нет ok",
        "το νέο iphone είναι εδώ",
        "5 μg of α-helix",
        "ที่นี่ ok",
        "मैं ठीक हूँ ok",
        "がっこう ok",
        "한국어 ok",
    ],
)
def test_real_words_in_other_scripts_are_kept(text):
    assert plain(text) == text
    assert not has_look_alikes(text)


@pytest.mark.parametrize("address", ["@annabelle_smith", "https://example.com/something"])
def test_an_address_does_not_make_a_text_latin(address):
    assert plain(f"как там {address}") == "как там"
    assert not has_look_alikes(f"как там {address}")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("мой", "мои"),
        ("все", "всё"),
        ("πότε", "ποτέ"),
        ("ไม่", "ไม้"),
        ("कल", "काल"),
        ("かき", "かぎ"),
        ("👍", "👎"),
        ("🇫🇷", "🇩🇪"),
        tuple("🏴" + "".join(chr(0xE0000 + ord(c)) for c in f"{code}\x7f") for code in ("gbeng", "gbsct")),
        ("List<int>", "List<str>"),
        ("List<A>", "List<B>"),
        ("10²", "102"),
        ("10<sup>2</sup>", "102"),
        ("10<sup>-2</sup>", "10-2"),
        ("2ⁿ", "2n"),
        ("1½", "11/2"),
        ("5 μg", "5 mg"),
        ("a ≠ b", "a = b"),
        ("a =\u0338 b", "a = b"),
        ("meet @5pm", "meet @6pm"),
        ("buy @3.50", "buy @4.50"),
        ("redirect http:// to https://", "redirect https:// to http://"),
        ("见http://example.com然后吃饭", "见http://example.com然后睡觉"),
        ("see http://example.com👍", "see http://example.com👎"),
    ],
)
def test_differences_that_readers_see_are_kept(a, b):
    assert plain(a) != plain(b)


@given(sentences, st.sampled_from(["", "é", "о", "mоney", "привет", "🔥", "<b>x</b>"]))
def test_no_ascii_letter_or_digit_becomes_another(sentence, neighbour):
    assert plain(f"{sentence} {neighbour}").startswith(sentence.lower())
    assert plain(f"Il1| O0 rn {neighbour}").startswith("il1| o0 rn")


@given(ascii_texts, st.sampled_from(INVISIBLE), st.integers(0, 40))
def test_an_invisible_character_changes_nothing_wherever_it_is(text, invisible, at):
    assert normalise(text[:at] + invisible + text[at:]) == normalise(text)


@pytest.mark.parametrize("invisible", INVISIBLE, ids=ascii)
def test_an_invisible_character_in_a_word_is_noticed(invisible):
    assert has_invisible(f"fr{invisible}ee")


@pytest.mark.parametrize(
    "text",
    ["", "a\tb\r\n", "café\xa0noir", "👨\u200d👩\u200d👧", "❤\ufe0fyou", "1\ufe0f\u20e3", "می\u200cروم"],
)
def test_ordinary_text_raises_no_signal(text):
    assert not has_invisible(text)
    assert not has_look_alikes(text)


@pytest.mark.parametrize("text", ["ｆree", "𝐟ree", "ⓕree", "ꜰree"])
def test_styled_letters_are_noticed(text):
    assert has_look_alikes(text)


@pytest.mark.parametrize("text", ["", " \n", "\u200b\ufeff", "\u2800", "<br/>", "<p>&nbsp;</p>", "&#8203;"])
def test_a_text_with_nothing_to_see_is_blank(text):
    assert normalise(text) == Normalised("", literal=False)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>fr</b>ee<br />money", "free money"),
        ("<P>one<P>two", "one two"),
        ("<ul><li>one</li><li>two</li></ul>", "one two"),
        ("<a href=\"https://example.com/?a=1&amp;b=2\" rel='x'>click</a>", "click"),
        ("AT&amp;T isn&#39;t caf&eacute; &#x41;&nbsp;&amp;amp;", "at&t isn't cafe a &"),
        ("&lt;b&gt;hi&lt;/b&gt;", "<b>hi</b>"),
        ("H<sub>2</sub>O 10<sup>-2</sup>", "h₂o 10⁻²"),
    ],
)
def test_known_tags_and_entities_are_rendered(text, expected):
    assert plain(text) == expected


@pytest.mark.parametrize(
    "text", ["list<int>", "vec<u>", "if a<b and c>d", "the <div> element", "i <3 u", "a=1&copy=2", "&nosuch;"]
)
def test_brackets_and_ampersands_that_are_not_markup_stay(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    "address",
    [
        *["https://example.com/a?b=1&c=2", "HTTP://EXAMPLE.COM", "WWW.example.org", "bit.ly/2Zks"],
        *["ｈｔｔｐ://example.com", "https://example.com/привет", "@ann", "@ann_1:", "@ann.lee", "@50cent"],
    ],
)
def test_links_and_mentions_are_ignored_unless_they_are_all_there_is(address):
    assert normalise(f"{address} look {address} here") == Normalised("look here", literal=False)
    assert normalise(f"{address} 👍") == Normalised("👍", literal=False)
    whole = unicodedata.normalize("NFKC", address).lower()
    assert normalise(f" {address} !") == Normalised(f"{whole} !", literal=True)


@pytest.mark.parametrize(
    "text", ["ann@example.com", "amazon.com sells it", "asp.net/c#", "and/or", "awww.so cute", "me @ home"]
)
def test_text_that_only_resembles_an_address_stays(text):
    assert normalise(text) == Normalised(text, literal=False)


@pytest.mark.parametrize("text", ["dinner @7. see you", "@7: dinner", "@5pm", "it is @3.50 each", "@7:30."])
def test_an_at_sign_before_a_time_or_an_amount_is_no_mention(text):
    assert normalise(text) == Normalised(text, literal=False)


def test_punctuation_after_a_link_belongs_to_the_sentence():
    assert plain("seen it (https://example.com/a)?") == "seen it ( )?"


@pytest.mark.parametrize(
    ("ignore", "expected"),
    [
        ((), "@ann pay 1,000.50 at www.example.com"),
        ("links", "@ann pay 1,000.50 at"),
        (["mentions"], "pay 1,000.50 at www.example.com"),
        (("numbers",), "@ann pay at www.example.com"),
        (EVERYTHING, "pay at"),
    ],
)
def test_ignore_chooses_what_is_left_out(ignore, expected):
    assert Normaliser(ignore)("@Ann pay 1,000.50 at www.example.com").text == expected


def test_an_unknown_kind_to_ignore_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'urls'.*'links', 'mentions', 'numbers'"):
        Normaliser(["urls"])


@pytest.mark.parametrize(
    ("text", "expected", "parts"),
    [
        (
            "@Ann pay 5 at bit.ly/A1",
            "pay at",
            {"links": ["bit.ly/A1"], "mentions": ["@Ann"], "numbers": ["5"]},
        ),
        ("@ann 42", "42", {"mentions": ["@ann"]}),
        ("42", "42", {}),
        ("@ann1", "@ann1", {}),
    ],
)
def test_ignored_parts_are_those_that_were_left_out(text, expected, parts):
    normaliser = Normaliser(EVERYTHING)
    assert normaliser(text).text == expected
    assert normaliser.ignored_parts(text) == parts


def test_taggers_get_the_text_with_its_case():
    assert normalise.cased("@ann <b>Émile</b>  visits РARIS, ＵＳＡ").text == "Emile visits PARIS, USA"


@given(ascii_texts, st.sets(st.sampled_from(EVERYTHING)))
def test_the_ascii_shortcut_agrees_with_the_full_path(text, ignore):
    normaliser = Normaliser(sorted(ignore))
    cased = normaliser.cased(text)
    assert normaliser(text) == normaliser(text + "\n") == cased._replace(text=cased.text.lower())


@given(any_texts, st.sets(st.sampled_from(EVERYTHING)))
def test_any_string_comes_out_trimmed_and_ignoring_never_blanks_it(text, ignore):
    result = Normaliser(sorted(ignore))(text).text
    assert result == " ".join(result.split())
    assert bool(result) == bool(Normaliser(())(text).text)
    assert not any(char in result for char in INVISIBLE)


def test_a_lone_surrogate_is_an_ordinary_character():
    assert plain("É\ud83d x") == "e\ud83d x"
    assert not has_invisible("a\ud83d")
    assert not has_look_alikes("a\ud83d")


@pytest.mark.skipif(unicodedata.unidata_version != UNICODE_VERSION, reason="It has another Unicode.")
def test_the_tables_are_what_their_script_builds(tmp_path):
    pytest.importorskip("confusable_homoglyphs")
    path = Path(__file__).parents[2] / "scripts" / "build_letter_tables.py"
    spec = importlib.util.spec_from_file_location(path.stem, path)
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.FOLDER = tmp_path
    script.main()
    for name in ("letters.json", "repertoire.json"):
        assert (tmp_path / name).read_text("utf-8") == Path(letters.__file__).with_name(name).read_text(
            "utf-8"
        )


def the_long_way(normaliser, text):
    cased = normaliser.cased(text)
    return cased._replace(text=unicodedata.normalize("NFC", cased.text.casefold()))


@settings(max_examples=3000)
@given(
    st.lists(
        st.sampled_from(
            [*"aW5._-: <&@/`\t\n…’“\ufe0f🔥éßŵ—：，¿好\xa0", "www", "amp;", "ámp;", "&amp; ", " @a ", "@ "]
        ),
        max_size=7,
    ),
    st.sampled_from([(), ("links",), ("mentions",), ("links", "mentions")]),
)
def test_the_short_cut_for_plain_text_changes_nothing(parts, ignore):
    normaliser, text = Normaliser(ignore), "".join(parts)
    assert normaliser(text) == normaliser.each([text], normaliser)[0] == the_long_way(normaliser, text)


def test_every_character_that_takes_the_short_cut_is_read_as_it_would_be_the_long_way():
    texts = [f"A{chr(code)}b" for code in range(0x20000)]
    plain = [text for text in texts if plain_form(text) is not None]
    assert list(map(plain_form, plain)) == [the_long_way(Normaliser(), text).text for text in plain]
    assert plain_form("@ann It’s R &amp; B… ❤\ufe0f @ Joe's", True) == "it's r & b... ❤ @ joe's"


@given(st.lists(st.sampled_from([*"aB/:.1 &;", "com", "http", "&lt", "&amp;"]), max_size=7).map("".join))
def test_the_short_cut_takes_slashes_and_ampersands_only_outside_links_and_entities(text):
    assert plain_form("And/or 1/2; AT&T") == "and/or 1/2; at&t"
    assert normalise(text) == the_long_way(Normaliser(), text)


@given(st.lists(st.text("aA …é@", max_size=3)), st.booleans())
def test_the_plain_forms_of_many_texts_are_each_ones_without_repeats(texts, drops_mentions):
    expected = [plain_form(text, drops_mentions) for text in texts]
    forms = PlainForms(texts, drops_mentions)
    assert list(forms) == list(dict.fromkeys(form for form in expected if form is not None))
    assert [None if at < 0 else forms[at] for at in forms.positions] == expected
    assert forms.in_order() == [form or "" for form in expected]
