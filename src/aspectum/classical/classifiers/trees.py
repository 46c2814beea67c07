"""The decision tree, the random forest and AdaBoost: all end as one table of nodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from aspectum.classical.classifiers.base import Classifier, Problem, log_shares
from aspectum.classical.parts import Matrix, dense
from aspectum.cores import cores
from aspectum.errors import AspectumError

_CELLS = 4_000_000  # of dense features, or of walks, at a time


class Trees(Classifier):
    def _keep(self, estimators: Sequence[Any], values: Sequence[np.ndarray]) -> None:
        """`values` has, for each tree, what each of its nodes adds to each class."""
        trees = [estimator.tree_ for estimator in estimators]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
        columns, feature = np.unique(
            np.concatenate([t.feature.clip(0) for t in trees]), return_inverse=True
        )
        self.arrays = {
            "roots": roots,
            "children": np.concatenate(
                [
                    np.where(each < 0, -1, each + root)
                    for each, root in zip(children, roots, strict=True)
                ]
            ).astype(np.int32),
            "columns": columns,
            "feature": feature.astype(np.int32),  # a place in `columns`
            "threshold": np.concatenate([tree.threshold for tree in trees]),
            "values": np.concatenate(values).astype(np.float32),
        }

    def _votes(self, features: Matrix) -> np.ndarray:
        roots, features = self.arrays["roots"], features[:, self.arrays["columns"]]
        step = max(_CELLS // max(features.shape[1], 8 * len(roots)), 1)
        slices = (
            dense(features[start : start + step]) for start in range(0, features.shape[0], step)
        )
        return np.concatenate(
            [self.arrays["values"][self._leaves(rows)].mean(axis=1, dtype=float) for rows in slices]
        )

    def _leaves(self, rows: np.ndarray) -> np.ndarray:
        """(examples, trees). Every example walks down every tree at once."""
        roots, children, feature, threshold = (
            self.arrays[name] for name in ("roots", "children", "feature", "threshold")
        )
        leaves = np.tile(roots, len(rows))
        walking, nodes = np.arange(len(leaves)), leaves.copy()
        starts = np.arange(0, rows.size, rows.shape[1]).repeat(len(roots))
        while len(nodes):
            right = rows.take(starts + feature.take(nodes)) > threshold.take(nodes)
            following = children.take(2 * nodes + right)
            inner = following > nodes  # children are numbered after parents, so no walk is endless
            leaves[walking[~inner]] = nodes[~inner]
            walking, starts, nodes = walking[inner], starts[inner], following[inner]
        return leaves.reshape(len(rows), -1)

    def scores(self, features: Matrix) -> np.ndarray:
        return log_shares(self._votes(features))


class DecisionTree(Trees):
    def fit(self, problem: Problem) -> None:
        from sklearn.tree import DecisionTreeClassifier

        fitted = DecisionTreeClassifier(
            min_samples_split=self.settings.min_samples_split,
            max_depth=self.settings.max_depth,
            random_state=problem.options.seed,
        ).fit(problem.features, problem.targets, problem.sample_weights)
        self._keep([fitted], [fitted.tree_.value[:, 0]])


class RandomForest(Trees):
    def fit(self, problem: Problem) -> None:
        from sklearn.ensemble import RandomForestClassifier

        fitted = RandomForestClassifier(
            self.settings.trees, n_jobs=cores(), random_state=problem.options.seed
        )
        trees = fitted.fit(problem.features, problem.targets, problem.sample_weights).estimators_
        self._keep(trees, [tree.tree_.value[:, 0] for tree in trees])


class AdaBoost(Trees):
    gives_margins = True

    def fit(self, problem: Problem) -> None:
        from sklearn.ensemble import AdaBoostClassifier
        from sklearn.tree import DecisionTreeClassifier

        stump = DecisionTreeClassifier(max_depth=1, max_features=float(self.settings.feature_share))
        fitted = AdaBoostClassifier(
            stump, n_estimators=self.settings.trees, random_state=problem.options.seed
        )
        try:
            fitted.fit(problem.features, problem.targets, problem.sample_weights)
        except ValueError as error:
            raise AspectumError("AdaBoost found no feature that beats guessing.") from error
        weighted = zip(
            fitted.estimators_, fitted.estimator_weights_, strict=False
        )  # it may stop early
        one_hot = np.eye(problem.classes)
        self._keep(
            fitted.estimators_,
            [w * one_hot[tree.tree_.value[:, 0].argmax(1)] for tree, w in weighted],
        )

    def scores(self, features: Matrix) -> np.ndarray:
        return self._votes(features)
