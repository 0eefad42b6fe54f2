"""The network of `expert`. `src/agents/builtin/expert/network/` computes the same in integers."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from expert_examples import CELLS, COLS, DISTANCES, FACTORS, ROWS, SIDE, Batch, Cells, counted

CHANNELS = 32
LINE_CHANNELS = 16
HIDDEN = 32
THREAT_LEVELS = 4

BLOCKS_ACROSS = SIDE // 3 + 2
BLOCK = torch.from_numpy((ROWS // 3 + 1) * BLOCKS_ACROSS + COLS // 3 + 1)
"""Each cell's block of 3x3, inside a border of empty blocks."""
LINES = 6 * SIDE - 2
LINE = torch.from_numpy(np.stack([ROWS, SIDE + COLS, 3 * SIDE - 1 + ROWS - COLS, 4 * SIDE - 1 + ROWS + COLS]))
"""Each cell's line in each direction."""


def _random(scale: float, *shape: int) -> nn.Parameter:
    return nn.Parameter(scale * torch.randn(shape))


def _of_patterns(tables: Tensor, cells: Cells) -> Tensor:
    """For each cell, the row of the mover's pattern plus that of the opponent's."""
    return tables[0].index_select(0, cells.patterns[0]) + tables[1].index_select(0, cells.patterns[1])


class Network(nn.Module):
    """A pattern's weights are the sum of its factors', so a rare one learns from the common ones."""

    def __init__(self, k: int) -> None:
        super().__init__()
        factors = FACTORS.shape[1]
        self.is_counted = torch.from_numpy(counted(k))[:, None]
        self.embeddings = _random(0.02, 2, factors, CHANNELS)
        self.thresholds = _random(0.3, CHANNELS)
        self.first = nn.Linear(2 * CHANNELS, HIDDEN)
        self.second = nn.Linear(HIDDEN, HIDDEN)
        self.output = nn.Linear(HIDDEN, 1)
        self.context = nn.Linear(HIDDEN, LINE_CHANNELS)
        self.line_gates = _random(0.2, 16 * 16, LINE_CHANNELS)
        self.move_gates = _random(0.03, 2, factors, LINE_CHANNELS)
        self.pattern_logits = _random(0.0, factors, 2 * THREAT_LEVELS)
        self.distance_logits = _random(0.0, DISTANCES, 2 * THREAT_LEVELS)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The log-odds of each position, and the logit of each cell in those that have moves."""
        embedded = _of_patterns(FACTORS @ self.embeddings * self.is_counted, batch.counted)
        hidden = self.first(self._pooled(embedded, batch)).relu()
        log_odds = self.output(self.second(hidden).relu())[:, 0]
        places = batch.candidates.position * CELLS + batch.candidates.cell
        logits = self._plain_logits(batch) + self._logits_in_context(embedded, hidden, batch)
        board = torch.full((len(batch.best) * CELLS,), -torch.inf)
        return log_odds, board.index_put((places,), logits).view(-1, CELLS)

    def _pooled(self, embedded: Tensor, batch: Batch) -> Tensor:
        """The sum over the board, and the sum of squares over the windows of 2x2 blocks."""
        numbers = batch.counted.position * BLOCKS_ACROSS**2 + BLOCK[batch.counted.cell]
        blocks = torch.zeros(len(batch.scores) * BLOCKS_ACROSS**2, CHANNELS).index_add_(0, numbers, embedded)
        blocks = blocks.view(-1, BLOCKS_ACROSS, BLOCKS_ACROSS, CHANNELS)
        windows = functional.avg_pool2d(blocks.permute(0, 3, 1, 2), 2, 1, divisor_override=2).permute(
            0, 2, 3, 1
        )
        excess = (windows - self.thresholds.abs()).relu()
        return torch.cat([blocks.sum((1, 2)) / 4, (excess * excess).sum((1, 2)) / 8], 1)

    def _plain_logits(self, batch: Batch) -> Tensor:
        columns = 2 * batch.threat_levels + torch.arange(2)[:, None]
        places = [batch.candidates.patterns, batch.distances]
        tables = [FACTORS @ self.pattern_logits, self.distance_logits]
        terms = [
            table.flatten().index_select(0, (rows * 2 * THREAT_LEVELS + columns).flatten())
            for table, rows in zip(tables, places, strict=True)
        ]
        return (terms[0] + terms[1]).view(2, -1).sum(0)

    def _logits_in_context(self, embedded: Tensor, hidden: Tensor, batch: Batch) -> Tensor:
        """What each move's patterns make of the whole board, and of the sums along its four lines."""
        moves = batch.candidates
        positions = len(batch.best)
        cells = int(torch.searchsorted(batch.counted.position, positions))
        channels = embedded[:cells, :LINE_CHANNELS].contiguous()
        lines = torch.zeros(positions * LINES, LINE_CHANNELS)
        for line in LINE:
            lines.index_add_(
                0, batch.counted.position[:cells] * LINES + line[batch.counted.cell[:cells]], channels
            )
        context: Tensor = self.context(hidden[:positions]).index_select(0, moves.position)
        for direction, line in enumerate(LINE):
            own, foe = moves.shapes >> 4 * direction & 15
            sums = lines.index_select(0, moves.position * LINES + line[moves.cell])
            context = context.addcmul(sums, self.line_gates.index_select(0, 16 * own + foe))
        return (context * _of_patterns(FACTORS @ self.move_gates, moves)).sum(1)
