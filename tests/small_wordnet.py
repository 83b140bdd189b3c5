"""Writes a tiny database in the format of WordNet's wndb(5)."""

#: For each part of speech, each synset's words and the position of its hypernym.
SYNSETS = {
    "noun": [("vehicle", None), ("car auto", 0), ("bicycle bike", 0), ("cat", None)],
    "verb": [("move", None), ("run", 0), ("buy purchase", None), ("love", None)],
    "adj": [("fast quick", None), ("slow", None)],
    "adv": [("soon shortly", None)],
}
LETTERS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
WIDTH = 100


def write_wordnet(folder):
    folder.mkdir()
    (folder / "lexnames").write_text("00\tall\t1\n")
    for name, synsets in SYNSETS.items():
        letter, data, index = LETTERS[name], ["  1 WordNet 0.1 Copyright by nobody"], []
        for at, (words, hypernym) in enumerate(synsets, 1):
            lemmas = " ".join(f"{word} 0" for word in words.split())
            pointers = "000" if hypernym is None else f"001 @ {(hypernym + 1) * WIDTH:08} {letter} 0000"
            data.append(f"{at * WIDTH:08} 00 {letter} {len(words.split()):02} {lemmas} {pointers} | a gloss")
            index += [f"{word} {letter} 1 0 1 0 {at * WIDTH:08}\n" for word in words.split()]
        (folder / f"data.{name}").write_bytes("".join(line.ljust(WIDTH - 1) + "\n" for line in data).encode())
        (folder / f"index.{name}").write_text("".join(index))
        (folder / f"{name}.exc").write_text("bought buy\n" if name == "verb" else "")
