"""How far a share of reviews can be trusted."""

ENOUGH = 10  # reviews, for a share to be worth showing
_Z = 1.96


def interval(count: int, total: int) -> tuple[float, float]:
    """Wilson's, at 95%."""
    total = max(total, 1)
    share = count / total
    middle = share + _Z**2 / (2 * total)
    margin = _Z * (share * (1 - share) / total + _Z**2 / (4 * total**2)) ** 0.5
    scale = 1 + _Z**2 / total
    return max((middle - margin) / scale, 0), min((middle + margin) / scale, 1)
