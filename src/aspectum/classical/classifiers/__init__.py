"""The classifier for each kind of settings, and the vote of several."""

import numpy as np

from aspectum.classical import settings as kinds
from aspectum.classical.classifiers import distances, linear, mlp, trees
from aspectum.classical.classifiers.base import Classifier, Problem, log_shares
from aspectum.classical.parts import Matrix, nested, prefixed


class Voting(Classifier):
    """The weighted mean of its members' probabilities."""

    settings: kinds.Voting

    def fit(self, problem: Problem) -> None:
        members = {name: new_classifier(each) for name, each in self.settings.members.items()}
        for member in members.values():
            member.fit(problem)
            member.calibrate(problem)
        self.arrays = prefixed({name: member.arrays for name, member in members.items()})

    def scores(self, features: Matrix) -> np.ndarray:
        votes = []
        for name, member_settings in self.settings.members.items():
            member = new_classifier(member_settings)
            member.arrays = nested(self.arrays, name)
            votes.append(self.settings.weights[name] * member.probabilities(features))
        return log_shares(np.sum(votes, axis=0))


_CLASSIFIERS: dict[type, type[Classifier]] = {
    kinds.NaiveBayes: linear.NaiveBayes,
    kinds.LogisticRegression: linear.LogisticRegression,
    kinds.Svm: linear.LinearSvm,
    kinds.NbSvm: linear.NbSvm,
    kinds.DecisionTree: trees.DecisionTree,
    kinds.RandomForest: trees.RandomForest,
    kinds.AdaBoost: trees.AdaBoost,
    kinds.Neighbours: distances.Neighbours,
    kinds.Mlp: mlp.Mlp,
    kinds.Voting: Voting,
}


def new_classifier(settings: kinds.ClassifierSettings) -> Classifier:
    if isinstance(settings, kinds.Svm) and settings.kernel != "linear":
        return distances.KernelSvm(settings)
    return _CLASSIFIERS[type(settings)](settings)
