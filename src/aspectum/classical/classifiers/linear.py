"""Naive Bayes, logistic regression, the linear SVM and NBSVM: all end as weights and a bias."""

import warnings
from abc import abstractmethod

import numpy as np
from scipy import sparse

from aspectum.classical.classifiers.base import Classifier, Problem, for_each_class
from aspectum.classical.parts import Matrix

Line = tuple[np.ndarray, np.ndarray]  # weights (classes or 1, features), and the bias


class Linear(Classifier):
    @abstractmethod
    def _line(self, problem: Problem) -> Line: ...

    def fit(self, problem: Problem) -> None:
        weights, bias = self._line(problem)
        self.arrays = {
            "weights": np.ascontiguousarray(for_each_class(weights.T), np.float32),
            "bias": for_each_class(bias[None])[0].astype(np.float32),
        }

    def scores(self, features: Matrix) -> np.ndarray:
        return features @ self.arrays["weights"] + self.arrays["bias"]


class NaiveBayes(Linear):
    def _line(self, problem: Problem) -> Line:
        from sklearn.naive_bayes import MultinomialNB

        fitted = MultinomialNB(alpha=self.settings.alpha)
        fitted.fit(problem.features, problem.targets, problem.sample_weights)
        # Only differences between classes count, and they lose less in single precision.
        logs = fitted.feature_log_prob_
        return logs - logs.mean(axis=0), fitted.class_log_prior_


class LogisticRegression(Linear):
    def _line(self, problem: Problem) -> Line:
        from sklearn import linear_model

        examples, width = problem.features.shape
        # With more features than examples the dual is several times as fast; it is binary only.
        dual = problem.classes == 2 and width > examples and problem.features.max() <= 1
        solver = {"solver": "liblinear", "dual": True} if dual else {}
        # scikit-learn 1.12 is to drop that solver, so pyproject.toml asks for an earlier one.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            fitted = linear_model.LogisticRegression(
                alpha=1 / (self.settings.C or (0.5 if problem.aspects else 20)),
                max_iter=1000,
                random_state=problem.options.seed,
                **solver,
            ).fit(problem.features, problem.targets, problem.sample_weights)
        return fitted.coef_, fitted.intercept_


class LinearSvm(Linear):
    gives_margins = True

    def _line(self, problem: Problem) -> Line:
        return self._svm(problem, problem.features, problem.targets)

    def _svm(self, problem: Problem, features: Matrix, targets: np.ndarray) -> Line:
        from sklearn.svm import LinearSVC

        strength = self.settings.C or (0.05 if problem.aspects else 0.5)
        fitted = LinearSVC(C=strength, random_state=problem.options.seed)
        fitted.fit(features, targets, problem.sample_weights)
        return fitted.coef_, fitted.intercept_


class NbSvm(LinearSvm):
    """Wang and Manning (2012): an SVM on features scaled by naive Bayes' log-count ratios."""

    def _line(self, problem: Problem) -> Line:
        features, alpha, beta = (
            sparse.csr_matrix(problem.features),
            self.settings.alpha,
            self.settings.beta,
        )
        lines = []
        for positive in problem.one_against_rest():
            inside, outside = (
                alpha + features.T @ side.astype(float) for side in (positive, ~positive)
            )
            ratios = np.log(inside / inside.sum()) - np.log(outside / outside.sum())
            scaled = sparse.csr_matrix(
                (features.data * ratios[features.indices], features.indices, features.indptr),
                features.shape,
            )
            (weights,), bias = self._svm(problem, scaled, positive)
            lines.append(
                (((1 - beta) * np.abs(weights).mean() + beta * weights) * ratios, beta * bias[0])
            )
        all_weights, biases = zip(*lines, strict=True)
        return np.array(all_weights), np.array(biases)
