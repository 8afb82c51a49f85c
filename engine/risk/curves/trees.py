"""Regression trees on a line, and their average over bootstrap samples (bagging).

On a line every node is a run of the sorted inputs, so running sums give its mean and the gain of each split.
A greedy tree of depth d is the top of the tree of depth d + 1, so one tree, grown once, serves every depth.
All the trees of a batch grow together, one level at a time.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

TIE = 1e-9  # two splits are equally good if their gains differ by less than this share
PURE = 1e-11  # a node is not split if its labels differ by less than about this share of the largest
ON_THRESHOLD = 1e-11  # a point this near a threshold is on it, and goes left
BATCH_CELLS = 60_000  # trees × n grown at once: few enough to stay in the processor's cache


@dataclass(frozen=True, kw_only=True)
class _Cuts:
    """List where the trees of a batch can be cut: before, between and after each tree's points.

    A node is the run of points between two cuts of one tree. Each array has an entry for each cut.
    """

    counts: Floats  # the running number of points before the cut, with repeats
    sums: Floats  # the running sum of their labels
    slots: Ints  # the first point to predict at that lies right of the cut, as an index into (sets, m + 1)
    first: Ints  # (trees,): the index of each tree's first cut
    last: Ints  # (trees,): and of its last


def bootstrap_counts(rng: np.random.Generator, sets: int, trees: int, n: int) -> Ints:
    """Draw how often each of n points occurs in each tree's bootstrap sample: (sets, trees, n)."""
    samples = sets * trees
    # Unlike `integers`, `random` gives the same draws however the sets are batched.
    drawn = (n * rng.random((samples, n))).astype(np.intp) + n * np.arange(samples)[:, None]
    return np.bincount(drawn.ravel(), minlength=samples * n).reshape(sets, trees, n)


def fit_trees(x: Floats, y: Floats, counts: Ints, points: Floats, max_depth: int) -> tuple[Floats, Floats]:
    """Fit greedy least-squares trees to each training set, and average them at each depth from 0.

    A split lies midway between two inputs. Of two equally good splits, the left one is taken.

    x: (sets, n), the sorted inputs, within [−1, 1].
    y: (sets, n), the labels.
    counts: (sets, trees, n), how often each tree sees each point.
    points: (sets, m), where to predict, in any order.

    Return the predictions (sets, max_depth + 1, m) and the mean number of leaves (sets, max_depth + 1).

    >>> x = np.array([[-1.0, 0.0, 1.0]])
    >>> fit_trees(x, np.array([[0.0, 3.0, 9.0]]), np.ones((1, 1, 3), int), x, max_depth=2)[0].round(9) + 0
    array([[[4. , 4. , 4. ],
            [1.5, 1.5, 9. ],
            [0. , 3. , 9. ]]])
    """
    sets, trees, n = counts.shape
    order = np.argsort(points, axis=1)
    rising = np.take_along_axis(points, order, axis=1)
    centre = y.mean(axis=1, keepdims=True)  # centred labels keep the running sums small, and so precise
    jumps, leaves = [], []
    size = max(BATCH_CELLS // (trees * n), 1)
    for start in range(0, sets, size):
        batch = slice(start, start + size)
        cuts = _cuts(x[batch], y[batch] - centre[batch], counts[batch], rising[batch])
        least_gain = (PURE * abs(y[batch]).max()) ** 2
        new_jumps, new_leaves = _grow(cuts, rising[batch].shape, max_depth, least_gain)
        jumps.append(new_jumps)
        leaves.append(new_leaves)
    totals = np.concatenate(jumps, axis=1).cumsum(axis=2)  # (depths, sets, m + 1)
    slots = np.argsort(order, axis=1) + totals.shape[2] * np.arange(sets)[:, None]
    predictions = centre + totals.reshape(max_depth + 1, -1).take(slots, axis=1) / trees
    return predictions.transpose(1, 0, 2), np.concatenate(leaves, axis=1).T / trees


def _cuts(x: Floats, y: Floats, counts: Ints, points: Floats) -> _Cuts:
    """List the cuts of every tree, leaving out the inputs that its bootstrap sample lacks.

    The arguments are those of `fit_trees`, with `points` sorted.
    """
    sets, trees, n = counts.shape
    m = points.shape[1]
    # Each point has the cut before it. One more point, of no weight, has the cut that ends the tree.
    padding = ((0, 0), (0, 1))
    padded_counts = np.pad(counts, ((0, 0), *padding))
    is_kept = padded_counts > 0
    is_kept[..., n] = True
    kept = np.flatnonzero(is_kept)
    last = np.cumsum(is_kept.sum(axis=2).ravel()) - 1
    first = np.append(0, last[:-1] + 1)

    def of_kept(values: Floats) -> Floats:
        return np.repeat(np.pad(values, padding), trees, axis=0).take(kept)

    # Moving the sets apart lets one search serve them all. Each gets a last point, right of every cut.
    shifts = 4.0 * np.arange(sets)[:, None]
    inputs = of_kept(x + shifts)
    thresholds = np.append(0, (inputs[:-1] + inputs[1:]) / 2 + ON_THRESHOLD)
    slots = np.searchsorted((np.pad(points, padding, constant_values=2) + shifts).ravel(), thresholds)
    slots[first] = np.repeat((m + 1) * np.arange(sets), trees)
    slots[last] = slots[first] + m

    weights = padded_counts.take(kept).astype(float)
    return _Cuts(
        counts=np.append(0, weights[:-1].cumsum()),
        sums=np.append(0, (weights * of_kept(y))[:-1].cumsum()),
        slots=slots,
        first=first,
        last=last,
    )


def _grow(cuts: _Cuts, shape: tuple[int, ...], max_depth: int, least_gain: float) -> tuple[Floats, Floats]:
    """Grow the trees, and return the sum of each set's trees at every depth.

    `shape` is (sets, m). A node is split only if its mean squared error falls by more than `least_gain`. The
    first array, (depths, sets, m + 1), holds the jump in the sum just before each point to predict at. The
    second, (depths, sets), holds the number of leaves.
    """
    sets, m = shape
    jumps = np.zeros((max_depth + 1, sets * (m + 1)))
    leaves = np.full((max_depth + 1, sets), len(cuts.first) / sets)
    low, high = cuts.first, cuts.last
    parent_means = np.zeros(len(low))
    for depth in range(max_depth + 1):
        means = (cuts.sums[high] - cuts.sums[low]) / (cuts.counts[high] - cuts.counts[low])
        changes = means - parent_means
        if depth > 0:
            jumps[depth] = jumps[depth - 1]
        jumps[depth] += np.bincount(cuts.slots[low], changes, minlength=jumps.shape[1])
        jumps[depth] -= np.bincount(cuts.slots[high], changes, minlength=jumps.shape[1])

        divisible = np.flatnonzero(high - low > 1)
        if depth == max_depth or len(divisible) == 0:
            jumps[depth + 1 :] = jumps[depth]
            break
        low, high, means = low[divisible], high[divisible], means[divisible]
        best, gains = _best_cuts(cuts, low, high, means)
        if gains.min() <= least_gain:
            impure = gains > least_gain
            low, high, means, best = low[impure], high[impure], means[impure], best[impure]
        leaves[depth + 1 :] += np.bincount(cuts.slots[best] // (m + 1), minlength=sets)
        low, high = np.concatenate([low, best]), np.concatenate([best, high])
        parent_means = np.concatenate([means, means])
    return jumps.reshape(-1, sets, m + 1), leaves


def _best_cuts(cuts: _Cuts, low: Ints, high: Ints, means: Floats) -> tuple[Ints, Floats]:
    """Return the best cut inside each node, and its gain: the fall in the node's mean squared error.

    Node i runs from cut `low[i]` to cut `high[i]`, and has the mean label `means[i]`. If the labels left of a
    cut exceed that mean by e in all, the gain is e²/(n_left · n_right).
    """
    sizes = high - low - 1
    starts = np.cumsum(sizes) - sizes
    node = np.repeat(np.arange(len(low)), sizes)
    candidates = (low + 1 - starts).take(node)
    candidates += np.arange(len(node))
    # In place, since these few lines take most of bagging's time.
    left = cuts.counts.take(candidates)
    right = cuts.counts.take(high).take(node) - left
    left -= cuts.counts.take(low).take(node)
    gains = cuts.sums.take(candidates)
    gains -= cuts.sums.take(low).take(node)
    gains -= means.take(node) * left  # this is e
    gains *= gains
    gains /= left * right

    largest = np.zeros(len(low))
    np.maximum.at(largest, node, gains)
    winners = np.flatnonzero(gains >= ((1 - TIE) * largest).take(node))
    if len(winners) > len(low):
        winners = winners[np.searchsorted(winners, starts)]
    return candidates[winners], largest
