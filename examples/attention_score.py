"""A new attention score for the memory network, and the gradients of its answer for each word."""

from torch import Tensor, nn

import aspectum
from aspectum.networks.attention import Attention


@aspectum.register("cosine")
class CosineAttention(Attention):
    def score(self, memory: Tensor, query: Tensor) -> Tensor:
        return 5 * nn.functional.cosine_similarity(memory, query[:, None], dim=2)  # (B, T)


if __name__ == "__main__":
    run = aspectum.train("model=memnet", "model.score=cosine", "hops=3", "epochs=5", "plots=false")
    print(f"Test accuracy: {run.metrics['test']['accuracy']:.1%}")

    network = run.model.module
    batch, words = run.model.encode("The screen is nice but the battery is terrible", "battery")
    states = network.backbone(batch).detach().requires_grad_()  # (1, T, d)
    network.head(states, batch).max().backward()
    for word, gradient in zip(words, states.grad[0].norm(dim=1), strict=True):
        print(f"{word:10}{gradient:.3f}")
