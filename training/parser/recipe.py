"""What a parser recipe sets."""

import math
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from model_core.config import Config, Rate
from model_core.networks.parser.config import ParserConfig
from model_core.networks.parser.segmenter.config import SegmenterConfig
from training.loop import Schedule
from training.parser.pretrained import EncoderChoice

_MOST_PASSES = 8


class ParserObjectiveConfig(Config):
    """The defaults are the paper's objective."""

    reconstruction_weight: NonNegativeFloat = 1.0
    kl_weight: NonNegativeFloat = 1.0
    kl_annealing_share: Rate = 0.5
    reestimate_prior: bool = True
    decoder_hidden: PositiveInt = 100
    # The word decoders tell apart this many of the most frequent words.
    decoder_words: PositiveInt = 1_000_000
    tagging_weight: NonNegativeFloat = 1.0
    label_smoothing: Rate = 0.0


class ParserDataConfig(Config):
    """How sentences are shown to the parser."""

    min_word_count: PositiveInt = 2
    max_vectors: PositiveInt = 50_000
    # A word seen c times is hidden with probability α / (α + c) (Kiperwasser and Goldberg).
    rare_word_dropout: NonNegativeFloat = 0.25
    word_dropout: Rate = 0.0
    # Share of the hidden words whose external vector is hidden too, as an unseen name's is.
    hidden_vectors: Rate = 0.0
    # Share of sentences whose tag stream reads gold tags, and not the model's own.
    given_tags: Rate = 1.0
    lowercase: Rate = 0.0
    # Share of the lower-cased sentences that also lose their apostrophes and final mark.
    chat: Rate = 0.0
    # Share of sentences that are typed so, and run into each other.
    run_ons: Rate = 0.0
    uppercase: Rate = 0.0
    # Share of sentences that lose their articles and final mark, and often copulas and case.
    headlines: Rate = 0.0
    # Share of words.
    typos: Rate = 0.0
    drop_final_punctuation: Rate = 0.0
    # Share of the treebank's clauses with a noun as subject that an epoch also sees cropped.
    cropped_clauses: Rate = 0.0
    # Sentences without trees in an epoch, for each sentence with one.
    unlabeled_ratio: NonNegativeFloat = 1.0
    # The same for the segmenter, which learns from lines of text where sentences end.
    segmenter_unlabeled_ratio: NonNegativeFloat = 0.0
    # For each file.
    max_unlabeled: NonNegativeInt = 500_000
    # Without --vectors, vectors of this size are learned where there is enough raw text.
    learned_vectors: NonNegativeInt = 0
    # An epoch passes over a small treebank until it has about this many words.
    least_epoch_words: NonNegativeInt = 0

    def passes(self, words: int) -> int:
        return min(_MOST_PASSES, max(1, math.ceil(self.least_epoch_words / words)))


class SegmenterDataConfig(Config):
    """How text is shown to the segmenter. Shares are of the raw text's paragraphs."""

    # As in chat or speech, without final marks; and the same share of the treebank's paragraphs.
    unpunctuated: Rate = 0.0
    unpunctuated_treebank: Rate = 0.0
    footnotes: Rate = 0.0
    missing_spaces: Rate = 0.0
    # Share of sentences that are short ones of the treebank, such as greetings and signatures.
    short_sentences: Rate = 0.0
    # Share of sentences that gain an English title, citation, section number or the like.
    english_ends: Rate = 0.0
    # How much more a missed end of a sentence costs than a false one.
    end_weight: PositiveFloat = 1.0


class SelfTrainingConfig(Config):
    """A stage after the treebank's, in which the parser labels the raw text for itself."""

    schedule: Schedule
    # The teacher is the mean of about this many of the parser's last steps.
    teacher_steps: PositiveInt = 100
    # Below 1, the teacher's labels are more confident than it is.
    temperature: PositiveFloat = 0.7
    masked_words: Rate = 0.15


class ParserRecipe(Config):
    """`decoder = "auto"` takes the spanning tree for a treebank with many crossing arcs."""

    seed: int = 1
    decoder: Literal["auto", "eisner", "mst"] = "auto"
    encoder: EncoderChoice | None = None
    network: ParserConfig
    # For this run, in place of the network's own, which --init takes from its bundle.
    dropout: Rate | None = None
    objective: ParserObjectiveConfig = ParserObjectiveConfig()
    data: ParserDataConfig = ParserDataConfig()
    schedule: Schedule
    # A last stage on the treebank alone, after one that a teacher took part in. With
    # `only_segmenter`, it also has a third as many raw sentences as the first stage.
    finishing_schedule: Schedule | None = None
    # Without this and a teacher, raw text trains only the autoencoder, as in the paper.
    self_training: SelfTrainingConfig | None = None
    segmenter: SegmenterConfig = SegmenterConfig()
    # With --init, train the segmenter and keep the parser, instead of the reverse.
    only_segmenter: bool = False
    segmenter_data: SegmenterDataConfig = SegmenterDataConfig()
    segmenter_schedule: Schedule = Schedule(
        epochs=12, batch_words=600, learning_rate=4e-3, warmup_share=0.02, decay_share=0.8
    )
