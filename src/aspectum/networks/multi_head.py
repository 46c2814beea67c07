"""Multi-head attention (Vaswani et al. 2017). Torch's own fixes its shapes when it is traced."""

from torch import Tensor, nn

from aspectum.networks.attention import masked_softmax


class MultiHead(nn.Module):
    def __init__(self, width: int, size: int, heads: int) -> None:
        """It reads vectors of `width` numbers, and gives ones of `size`."""
        super().__init__()
        self.heads, self.each = heads, size // heads
        self.query, self.key, self.value = (nn.Linear(width, size) for _ in range(3))
        self.join = nn.Linear(size, size)

    def forward(self, queries: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """(B, Q, size), from (B, Q, width), and (B, T, width) with its mask (B, T)."""
        query, key, value = (
            each.reshape(each.shape[0], -1, self.heads, self.each).transpose(1, 2)
            for each in (self.query(queries), self.key(memory), self.value(memory))
        )
        scores = query @ key.transpose(2, 3) * self.each**-0.5  # (B, heads, Q, T)
        read = masked_softmax(scores, mask[:, None, None]) @ value
        return self.join(read.transpose(1, 2).flatten(2))
