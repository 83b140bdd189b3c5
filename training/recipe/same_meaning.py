"""Edits that keep a text's meaning."""

import re
import string

from paracade.featurizer_ext.kernels import NUMBER_WORDS
from paracade.training.recipe.editor import Edit, Editor, both_ways

_SLANG_PAIRS = (
    "you/u your/ur are/r to/2 for/4 please/pls thanks/thx because/cuz people/ppl about/abt with/w "
    "before/b4 tomorrow/tmrw tonight/2nite today/2day great/gr8 love/luv what/wat the/da and/n be/b see/c"
    " why/y really/rly good/gud night/nite though/tho through/thru pictures/pics photo/pic video/vid "
    "message/msg something/smth probably/prob information/info favorite/fav birthday/bday later/l8r "
    "this/dis that/dat was/wuz have/hav right/rite okay/ok little/lil between/btwn minutes/mins "
    "account/acct number/num"
)
_SLANG = dict(pair.split("/") for pair in _SLANG_PAIRS.split())
_PHRASES = both_ways(
    "do not/don't, does not/doesn't, did not/didn't, is not/isn't, are not/aren't, was not/wasn't, "
    "can not/can't, cannot/can't, will not/won't, have not/haven't, has not/hasn't, would not/wouldn't, "
    "i am/i'm, i have/i've, i will/i'll, it is/it's, what is/what's, you are/you're, that is/that's, "
    "going to/gonna, want to/wanna, i want to/i would like to, i need to/i have to, how do i/how can i, "
    "how much is/what is the price of, what time/when, "
    "how do i/what is the way to, how can i/how to, can you/could you, i can't/i am not able to, "
    "is it possible to/can i, a lot of/many, tell me/let me know, right now/at the moment, and/&, "
    "because/since, maybe/perhaps, i don't know/idk, oh my god/omg, by the way/btw"
)
_NUMBERS = both_ways(", ".join(f"{word}/{n}" for word, n in list(NUMBER_WORDS.items())[2:28]))
_OPENERS = "hey|hi,|hello,|please|ok so|so|well,|omg|wow|rt|lol|guys|fyi|um|honestly|yo|btw".split("|")
_CLOSERS = "please|thanks|thank you|lol|haha|pls|thx|lmao|guys|tbh|smh|:)|:(|xd|<3|asap|ok|omg".split("|")
_EMOJI = [chr(code) for code in (*range(0x1F600, 0x1F640), *range(0x1F4A0, 0x1F4B1), 0x1F525, 0x2764, 0x2728)]
_LEET = [tuple(pair) for pair in "o0 o0 e3 e3 a4 i1 s5 t7 a@ s$ i! e€".split()]
_PREPOSITION = "(?:on|in|at|after|before|during|with|when|if|because)"
_DETERMINER = "(?:the|a|an|my|our|his|her|their|this)"
_NAME = rf"(?:{_DETERMINER} )?[a-z]+"


def typos(editor: Editor, text: str) -> str:
    choose = editor.random.choice

    def misspell(word: str) -> list[str]:
        if len(word) < 4:
            return []
        at = editor.random.randrange(1, len(word))
        head, letter, tail = word[:at], word[at], word[at + 1 :]
        return [
            head + tail,
            head + 2 * letter + tail,
            head + tail[:1] + letter + tail[1:],
            head + choose(string.ascii_lowercase) + choose([tail, letter + tail]),
            choose([word + word[-1] * editor.random.randint(2, 4), head + 3 * letter + tail]),
            word[:-1]
            if word.endswith("ing")
            else word[0] + re.sub("[aeiou]", "", word[1:], count=choose([1, 2])),
        ]

    for _ in range(choose([1, 1, 2, 3])):
        text = editor.replace_word(text, misspell)
    return text


def slang(editor: Editor, text: str) -> str:
    for _ in range(editor.random.randint(1, 4)):
        text = editor.replace_word(text, lambda word: [_SLANG[word]] if word in _SLANG else [])
    return text.replace("'", "") if editor.random.random() < 0.5 else text


def disguise(editor: Editor, text: str) -> str:
    """Digits or signs for letters, and words that are spaced out, cut in two or run together."""

    def leet(word: str) -> list[str]:
        spellings = (word.replace(letter, sign) for letter, sign in _LEET if letter in word)
        return list(spellings) if len(word) > 3 else []

    def broken(word: str) -> list[str]:
        half = len(word) // 2
        return (
            [editor.random.choice(" .-_*").join(word), f"{word[:half]} {word[half:]}"]
            if 3 < len(word) < 9
            else []
        )

    kind = editor.random.random()
    if kind < 0.15:
        return editor.rewrite(text, [(r"(?<=[a-z]{2}) (?=[a-z]{2})", "")])
    for _ in range(editor.random.randint(1, 4) if kind > 0.35 else 1):
        text = editor.replace_word(text, leet if kind > 0.35 else broken)
    return text


def noise(editor: Editor, text: str) -> str:
    """What spammers and bots add so that no two posts are the same. It is never a bare number."""
    random = editor.random
    added = random.choice(
        [
            "".join(random.choices(string.ascii_lowercase + string.digits, k=random.randint(4, 9))),
            "".join(random.choices("bcdfghjklmnpqrstvwxz", k=random.randint(4, 7))),
            "".join(random.choices(_EMOJI, k=random.randint(1, 3))),
            " ".join(f"#{editor.lexicon.common_word(random.random())}" for _ in range(random.randint(1, 2))),
            random.choice(_EMOJI) * random.randint(1, 4),
            random.choice("!.?*~-") * random.randint(1, 8),
        ]
    )
    if len(text.split()) < 5 and added[-1].isalnum():
        return text
    return f"{text} {added}" if random.random() < 0.85 else f"{added} {text}"


def trailing_number(editor: Editor, text: str) -> str:
    """Noise only where the other text has no number there: two different ones may be order numbers."""
    fits = len(text.split()) >= 5 and not text[-1].isdigit()
    return f"{text} {editor.random.randrange(100, 10 ** editor.random.randint(4, 7))}" if fits else text


def filler(editor: Editor, text: str) -> str:
    if editor.random.random() < 0.5:
        return f"{editor.random.choice(_OPENERS)} {text}"
    return f"{text} {editor.random.choice(_CLOSERS)}"


def punctuation(editor: Editor, text: str) -> str:
    bare = " ".join(re.sub(r"""[!?"#:;()]|[.,](?!\d)""", " ", text).split())
    return bare + editor.random.choice(["", "", ".", "!", "?" if "?" in text else "..."])


def phrasing(editor: Editor, text: str) -> str:
    return editor.rewrite(text, [*_PHRASES, *_NUMBERS, (r"\b(the|a|an|just|really|that) (?=[a-z])", "")])


def synonym(editor: Editor, text: str) -> str:
    return editor.replace_word(
        text, lambda word: editor.lexicon.synonyms(word) if editor.lexicon.is_content(word) else []
    )


def reorder(editor: Editor, text: str) -> str:
    """Moves that keep each word's role, so that the network does not take every move for a change."""
    rules = [
        (
            r"\b([a-z]{3,}) (and|or|vs) ([a-z]{3,})(?=$|[?.!,]| (?:in|on|for|at|are|is|were|have|to|with)\b)",
            r"\3 \2 \1",
        ),
        (rf"^((?:[\w']+ ){{2,}}[\w']+) ({_PREPOSITION}(?: [\w']+){{1,5}})([?.!]*)$", r"\2, \1\3"),
        (r"^((?:[\w']+ ){2,}[\w']+) (today|yesterday|tomorrow|tonight|now|again)([?.!]*)$", r"\2 \1\3"),
        (r"^([^.?!]{12,}[.?!]) ([^.?!]{12,}[.?!])$", r"\2 \1"),
        (r"^([^,]{15,}), ([^,]{15,}?)([?.!]*)$", r"\2, \1\3"),
        (r"^((?:[\w']+ ){1,4}(?:said|says)) (?:that )?(.{20,}?)([.!]*)$", r"\2, \1\3"),
        (rf"\bfrom ({_NAME}) to ({_NAME})(?=$|[?.!,])", r"to \2 from \1"),
        (r"\b([a-z]{3,})'s ([a-z]{3,})(?=$|[?.!,])", r"the \2 of \1"),
    ]
    return editor.rewrite(text, rules)


def passive(editor: Editor, text: str) -> str:
    clause = find_clause(editor, text)
    if not clause:
        return text
    subject, verb, target, rest = clause.group("subject", "verb", "object", "rest")
    return f"{target} was {editor.lexicon.participle(verb)} by {subject}{rest}"


def find_clause(editor: Editor, text: str) -> re.Match[str] | None:
    """A text that starts with a short subject, an inflected verb and a short object."""
    phrase = rf"(?:{_DETERMINER} )?(?:[a-z]+ )??[a-z]+"
    clause = re.fullmatch(
        rf"(?P<subject>{phrase}) (?P<verb>[a-z]+(?:ed|s)) (?P<object>{phrase})"
        rf"(?P<rest>[?.!]*|,.*| (?:{_PREPOSITION}|to|for|of|over|as|from) .*)",
        text,
    )
    if clause and editor.lexicon.verb_base(clause["verb"]):
        words = f"{clause['subject']} {clause['object']}".split()
        nouns = all(editor.lexicon.is_noun(clause[role].split()[-1]) for role in ("subject", "object"))
        if nouns and all(
            editor.lexicon.is_content(word) or re.fullmatch(_DETERMINER, word) for word in words
        ):
            return clause
    return None


#: Each edit with its share of the pairs. These change the surface only, so they suit any pair.
SURFACE: dict[Edit, float] = {
    typos: 4,
    slang: 2,
    disguise: 2,
    noise: 3,
    filler: 2,
    punctuation: 1,
    phrasing: 2,
}
SAME_MEANING: dict[Edit, float] = SURFACE | {trailing_number: 0.7, synonym: 3, reorder: 4, passive: 1}
