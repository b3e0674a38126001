"""The tags of English: Penn Treebank tags as UD English uses them, and Universal tags."""

from typing import NamedTuple


class TagInfo(NamedTuple):
    """`examples` are separated by spaces."""

    meaning: str
    examples: str


UNIVERSAL = {
    "ADJ": TagInfo("adjective", "green older first"),
    "ADP": TagInfo("preposition or verb particle", "in of under"),
    "ADV": TagInfo("adverb", "very soon where"),
    "AUX": TagInfo("auxiliary or copula", "is has should"),
    "CCONJ": TagInfo("coordinating conjunction", "and or but"),
    "DET": TagInfo("determiner", "a the every"),
    "INTJ": TagInfo("interjection", "oh yes please"),
    "NOUN": TagInfo("common noun", "river ideas"),
    "NUM": TagInfo("number", "seven 2.5"),
    "PART": TagInfo("particle", "not to 's"),
    "PRON": TagInfo("pronoun", "she their something"),
    "PROPN": TagInfo("name", "Oslo Maria"),
    "PUNCT": TagInfo("punctuation", ". , ("),
    "SCONJ": TagInfo("subordinating conjunction", "if because"),
    "SYM": TagInfo("symbol", "$ % +"),
    "VERB": TagInfo("verb", "run wrote eaten"),
    "X": TagInfo("anything else, such as a foreign word or a fragment", "sic"),
}

PENN = {
    "CC": TagInfo("coordinating conjunction", "and or but"),
    "CD": TagInfo("cardinal number", "seven 2.5"),
    "DT": TagInfo("determiner", "a the this"),
    "EX": TagInfo("existential there", "there"),
    "FW": TagInfo("foreign word", "etc. versa"),
    "IN": TagInfo("preposition, or subordinating conjunction", "in to because"),
    "JJ": TagInfo("adjective", "green"),
    "JJR": TagInfo("comparative adjective", "greener"),
    "JJS": TagInfo("superlative adjective", "greenest"),
    "LS": TagInfo("list item marker", "1 a"),
    "MD": TagInfo("modal verb", "can will might"),
    "NN": TagInfo("singular or mass noun", "river water"),
    "NNS": TagInfo("plural noun", "rivers"),
    "NNP": TagInfo("singular name", "Oslo Maria"),
    "NNPS": TagInfo("plural name", "Alps Romans"),
    "PDT": TagInfo("predeterminer", "all half"),
    "POS": TagInfo("possessive ending", "'s '"),
    "PRP": TagInfo("personal pronoun", "I them herself"),
    "PRP$": TagInfo("possessive pronoun", "my their"),
    "RB": TagInfo("adverb, or negation", "quickly here not"),
    "RBR": TagInfo("comparative adverb", "sooner more"),
    "RBS": TagInfo("superlative adverb", "most best"),
    "RP": TagInfo("verb particle", "up off"),
    "SYM": TagInfo("symbol", "+ ="),
    "TO": TagInfo("to before an infinitive", "to"),
    "UH": TagInfo("interjection", "oh yes please"),
    "VB": TagInfo("verb, base form", "take be"),
    "VBD": TagInfo("verb, past tense", "took was"),
    "VBG": TagInfo("verb, -ing form", "taking being"),
    "VBN": TagInfo("verb, past participle", "taken been"),
    "VBP": TagInfo("verb, present tense but not third person singular", "take are"),
    "VBZ": TagInfo("verb, present tense, third person singular", "takes is"),
    "WDT": TagInfo("wh-determiner, or relative pronoun", "which that"),
    "WP": TagInfo("wh-pronoun", "who what"),
    "WP$": TagInfo("possessive wh-pronoun", "whose"),
    "WRB": TagInfo("wh-adverb", "where how"),
    ".": TagInfo("mark that ends a sentence", ". ? !"),
    ",": TagInfo("comma, semicolon or dash", ", ; --"),
    ":": TagInfo("colon", ":"),
    "``": TagInfo("opening quotation mark", '"'),
    "''": TagInfo("closing quotation mark", '"'),
    "-LRB-": TagInfo("opening bracket", "( ["),
    "-RRB-": TagInfo("closing bracket", ") ]"),
    "HYPH": TagInfo("hyphen between words", "-"),
    "$": TagInfo("currency sign", "$ £"),
    "ADD": TagInfo("web or e-mail address", "example.org"),
    "AFX": TagInfo("affix written apart", "non mid"),
    "GW": TagInfo("part of a word that was split by mistake", "every"),
    "NFP": TagInfo("decoration or emoticon", "*** :)"),
}
