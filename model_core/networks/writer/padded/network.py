"""The writer's network for padded batches. It is never exported.

Inputs are padded with zeros, and a `real` mask [B, T] tells the rows that are not padding. Results
for the host have only the real rows, one sentence after another.

A *cache* holds every layer's keys and values for one search: [P, 2 × layers, heads, D / heads].
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from model_core.networks.writer.constraints import NEAR_COSINE, NEAREST
from model_core.networks.writer.layers import joined
from model_core.networks.writer.network import WriterNetwork
from model_core.networks.writer.passes import LEAST_LOG_PROB
from model_core.networks.writer.vocabulary import END, START


class PaddedNetwork(WriterNetwork):
    """It has the same weights."""

    def encode_texts(self, pieces: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """[B, S] → means [Σ S, D], and the log-variances that all share, [D]."""
        mean, log_variance = self.encode_text(pieces, real.long())
        return mean[real], log_variance[0, 0]

    def encode_guides(self, guide: Tensor, real: Tensor) -> tuple[Tensor]:
        """[B, G, 2] → means [Σ G, d]."""
        return (self.encode_tags(guide, real.long())[0][real],)

    def decode_guides(self, s: Tensor, real: Tensor) -> tuple[Tensor]:
        """[B, G, d] → [Σ G, tags]."""
        return self.decode_tags(s[real])

    def near_pieces(self, z: Tensor, real: Tensor) -> list[Tensor]:
        """[B, S, D] → the `_listed` cosines of the end, and of the pieces near to any vector."""
        (cosines,) = self.resemblances(z)
        # The end may be among the nearest, and is then no piece to try.
        nearest = cosines.topk(NEAREST + 1).values
        least = torch.minimum(nearest[..., :1] - NEAR_COSINE, nearest[..., -1:])
        is_listed = ((cosines >= least) & real[..., None]).any(1)
        is_listed[:, END] = True
        return _listed(cosines, is_listed)

    def read_scripts(
        self, z: Tensor, s: Tensor, real_z: Tensor, real_s: Tensor, script: Tensor, windows: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Return the log-probabilities and shortfalls [Σ T], and the states [Σ T, D].

        `script` [B, T, 3] has each piece, 1 if a space opens it, and its move.
        """
        pieces, steps = script[..., 0], torch.arange(script.shape[1], device=script.device)
        previous = torch.cat([torch.full_like(pieces[:, :1], START), pieces[:, :-1]], 1)
        # Padding comes last, so no real position sees it.
        offsets, recalls = (steps - steps[:, None])[None], torch.cat([real_z, real_s], 1)[:, None]
        states, *_, values = self.decoder_states(
            previous, windows, offsets, recalls, *self.remember(z, s)
        )
        real = (pieces != START).nonzero(as_tuple=True)
        states, (piece, spaced, move) = states[real][None], script[real].unbind(1)
        by_piece, by_move = (
            self.piece_scores(states)[0].log_softmax(-1),
            self.move_log_probs(states),
        )
        rows = torch.arange(len(piece), device=piece.device)
        own = by_piece[rows, piece]
        return own + by_move[0, rows, spaced, move], by_piece.amax(1) - own, joined(values)[real]

    def remember_each(self, z: Tensor, s: Tensor, real_z: Tensor, real_s: Tensor) -> list[Tensor]:
        """A cache of each sentence's latents."""
        return _each(_packed(self.remember(z, s)), torch.cat([real_z, real_s], 1))

    def step(
        self,
        pieces: Tensor,
        windows: Tensor,
        ages: Tensor,
        wanted: Tensor,
        real: Tensor,
        recalls: Tensor,
        *caches: Tensor,
    ) -> list[Tensor]:
        """One step of B searches, with up to K hypotheses each.

        ages     [B, K, P]: how many steps ago a hypothesis wrote a position, or 0 if it did not
        wanted   [B, W]: pieces to be listed, however unlikely
        recalls  [B, M]: which latent vectors are real
        caches   for each search, that of its latents and that of its past

        Returns the `_listed` log-probabilities of pieces, the moves' [B, K, 2, MOVES], and each
        search's next past: the positions that a hypothesis has written, and then this step's.
        """
        memory, past = (pad_sequence([*caches[i::2]], batch_first=True) for i in (0, 1))
        others = 1 - torch.eye(pieces.shape[1], dtype=torch.long, device=pieces.device)
        offsets = torch.cat([torch.where(ages > 0, -ages, 1), others.expand(len(ages), -1, -1)], 2)
        scores, moves, *new = self.decode(
            pieces, windows, offsets, recalls[:, None], *_unpacked(memory), *_unpacked(past)
        )
        best = scores.masked_fill_(~real[..., None], -torch.inf).amax(1)
        is_listed = best > (best.amax(1, keepdim=True) - 1).clamp(max=LEAST_LOG_PROB)
        # The end is always wanted, and so stands in for padding.
        is_listed.scatter_(1, wanted.clamp(min=END), True)
        is_kept = torch.cat([(ages > 0).any(1), real], 1)
        pasts = _each(torch.cat([past, _packed(new)], 1), is_kept)
        return [*_listed(scores, is_listed), moves, *pasts]


def _listed(scores: Tensor, is_listed: Tensor) -> list[Tensor]:
    """[B, T, V] and [B, V] → each sentence's count [B], and the N pieces with their [N, T]."""
    rows, pieces = is_listed.nonzero(as_tuple=True)
    return [is_listed.sum(1), pieces, scores[rows, :, pieces]]


def _packed(parts: Sequence[Tensor]) -> Tensor:
    """Keys and values as `remember` gives them → a batch of caches."""
    return torch.stack([part.movedim(2 if i % 2 else 3, 1) for i, part in enumerate(parts)], 2)


def _unpacked(caches: Tensor) -> list[Tensor]:
    parts = caches.permute(2, 0, 3, 1, 4).contiguous()  # [2 × layers, B, heads, P, D / heads]
    return [part if i % 2 else part.transpose(2, 3) for i, part in enumerate(parts)]


def _each(caches: Tensor, is_kept: Tensor) -> list[Tensor]:
    """Copies, since a view would let one waiting search hold the whole batch's memory."""
    return [cache.clone() for cache in torch.split(caches[is_kept], is_kept.sum(1).tolist())]
