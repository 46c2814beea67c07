"""The classical parts against scikit-learn's own answers."""

import numpy as np
import pytest
from scipy import sparse
from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import chi2
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline

from aspectum.classical import search
from aspectum.classical.features.ngrams import _count
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.rows import locate
from aspectum.data.splits import fold_numbers
from aspectum.records import Example, documents_of
from aspectum.text.tokens import Tokenizer

SAME_WORDS = {
    "tokenizer": lambda text: [t.word for t in Tokenizer().tokens(text)],
    "token_pattern": None,
}


@pytest.fixture(scope="module")
def reviews():
    return load_dataset(DataSettings(name="sample_reviews"))


@pytest.fixture
def fit(new_model, reviews):
    def fitted(overrides, train=reviews.train, dev=reviews.dev):
        model = new_model(*overrides.split(), reviews=not train[0].spans)
        model.fit(documents_of(train), documents_of(dev))
        return model

    return fitted


def features(model, examples):
    return model.features.transform(model.normaliser.corpus(examples))


def names(model):
    block = model.features.blocks["ngrams"]
    return block.column_names(model.features.vocabulary.words, np.arange(block.width))


def texts(examples):
    return [each.text for each in examples]


@pytest.mark.parametrize(
    ("overrides", "theirs"),
    [
        ("features=counts", CountVectorizer()),
        ("features=presence", CountVectorizer(ngram_range=(1, 3), min_df=2, binary=True)),
        ("features=tfidf", TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)),
        (
            "features.ngrams.weighting=tfidf features.ngrams.min_df=0.03",
            TfidfVectorizer(ngram_range=(1, 2), min_df=0.03),
        ),
    ],
)
def test_ngrams(fit, reviews, overrides, theirs):
    model = fit(f"model=logreg {overrides}")
    theirs.set_params(**SAME_WORDS).fit(texts(reviews.train))
    assert sorted(names(model)) == list(theirs.get_feature_names_out())
    expected = theirs.transform(texts(reviews.test))[
        :, [theirs.vocabulary_[n] for n in names(model)]
    ]
    np.testing.assert_allclose(
        features(model, reviews.test).toarray(), expected.toarray(), atol=1e-6
    )


def test_keys_too_large_to_pack_are_counted_alike():
    keys, rows = np.array([5, 1, 5, 5]), np.array([0, 0, 1, 1], np.int32)
    for offset in (0, 2**62):
        found, counts = _count(keys + offset, rows, 2)
        assert ((found - offset).tolist(), counts.toarray().tolist()) == ([1, 5], [[1, 1], [0, 2]])


def test_chi_squared_keeps_the_best(fit, reviews):
    model = fit("model=logreg features=counts features.ngrams.keep=0.104")
    counter = CountVectorizer(**SAME_WORDS)
    scores = chi2(counter.fit_transform(texts(reviews.train)), model.targets(reviews.train))[0]
    kept = scores[[counter.vocabulary_[name] for name in names(model)]]
    np.testing.assert_allclose(
        np.sort(kept), np.sort(scores)[-int(np.ceil(0.104 * len(scores))) :], rtol=1e-5
    )


def test_windows_see_the_aspect_as_one_mark(fit, sample):
    found = names(fit("model=svm", sample.train, sample.dev))
    assert {"great <aspect> (within 3)", "battery life (aspect)", "great"} <= set(found)


def test_the_shared_words_are_frequent_in_every_class(fit):
    train = [
        Example(t, (), y)
        for t, y in [("the the a good good good", "p"), ("the the the a bad bad", "n")]
    ] * 2
    model = fit("model=naive_bayes normaliser.drop_shared=1", train, train)
    assert (model.features.vocabulary.dropped, names(model)) == (["the"], ["a", "bad", "good"])


def test_index_features(fit):
    train = [locate("b a c", "a")._replace(label="p"), locate("c b", "b")._replace(label="n")]
    model = fit(
        "model=decision_tree features=index features.index.length=4 features.scale=none",
        train,
        train,
    )
    seen, unseen = features(model, [locate("c z a", "a"), locate("z", "z")]).tolist()
    assert seen[:8] == [4, 1, 2, 0, 3, 2, 1, 0]
    assert seen[8] > 0
    assert unseen[8] == 0


def test_doc2vec_tells_a_sentences_aspects_apart(fit, sample):
    model = fit(
        "model=doc2vec_svm embedding_dim=8 features.doc2vec.epochs=3", sample.train, sample.dev
    )
    text = "The screen is very good and all is well, but in the end the battery is bad"
    first, second = features(model, [locate(text, "screen"), locate(text, "battery")]).reshape(
        2, 3, 8
    )
    assert [np.array_equal(*views) for views in zip(first, second, strict=True)] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("overrides", "theirs"),
    [
        ("model=naive_bayes", naive_bayes.MultinomialNB()),
        ("model=logreg classifier.C=1", linear_model.LogisticRegression(max_iter=1000)),
        ("model=decision_tree", tree.DecisionTreeClassifier(random_state=0)),
        (
            "model=random_forest classifier.trees=9",
            ensemble.RandomForestClassifier(9, random_state=0),
        ),
        ("model=knn classifier.k=5", neighbors.KNeighborsClassifier(5, weights=lambda d: d**-3)),
    ],
)
def test_probabilities(fit, sample, overrides, theirs):
    model = fit(overrides, sample.train, sample.dev)
    theirs.fit(features(model, sample.train), model.targets(sample.train))
    expected = theirs.predict_proba(features(model, sample.test))
    np.testing.assert_allclose(model._probabilities(sample.test), expected, atol=5e-3)


STUMP = tree.DecisionTreeClassifier(max_depth=1, max_features=0.25)


@pytest.mark.parametrize(
    ("overrides", "theirs"),
    [
        ("model=svm classifier.C=1", svm.LinearSVC(random_state=0)),
        ("model=svm classifier.C=1 model.balance=weights", svm.LinearSVC(class_weight="balanced")),
        ("model=rbf_svm", svm.SVC()),
        ("model=svm classifier=poly_svm", svm.SVC(kernel="poly", coef0=1)),
        (
            "model=adaboost classifier.trees=20",
            ensemble.AdaBoostClassifier(STUMP, n_estimators=20, random_state=0),
        ),
    ],
)
def test_margins(fit, reviews, overrides, theirs):
    model = fit(overrides)
    theirs.fit(features(model, reviews.train), model.targets(reviews.train))
    test = features(model, reviews.test)
    ours, expected = np.diff(model.classifier.scores(test))[:, 0], theirs.decision_function(test)
    np.testing.assert_allclose(ours / abs(ours).max(), expected / abs(expected).max(), atol=2e-3)


def test_a_neighbour_at_distance_zero_decides(fit, reviews):
    model = fit("model=knn")
    probabilities = model._probabilities(reviews.train[:9])  # calibration then adds its doubt
    np.testing.assert_allclose(
        probabilities, np.eye(2)[model.targets(reviews.train[:9])], atol=1e-6
    )


def test_the_vote_is_the_weighted_mean(fit, reviews):
    trees = "classifier.trees=9"
    members = [
        fit(each)
        for each in (f"model=random_forest {trees}", "model=rbf_svm", "model=decision_tree")
    ]
    expected = np.average([each._probabilities(reviews.test) for each in members], 0, [3, 3, 1])
    vote = fit("model=voting classifier.members.random_forest.trees=9")
    np.testing.assert_allclose(vote._probabilities(reviews.test), expected, atol=1e-6)


@pytest.mark.parametrize("balance", ["weights", "oversample", "undersample"])
def test_balancing_evens_the_prior(fit, balance):
    train = [Example(f"a {n}", (), "p") for n in range(9)] + [Example("a b", (), "n")]
    model = fit(f"model=naive_bayes model.balance={balance}", train, train)
    assert model.predict("unseen")[0].confidence == pytest.approx(0.5)


@pytest.mark.parametrize("parallel_from", [10**9, 0])
def test_the_search_scores_as_gridsearchcv_round_the_whole_pipeline(
    fit, reviews, monkeypatch, parallel_from
):
    monkeypatch.setattr(search, "_PARALLEL_FROM", parallel_from)
    model = fit(
        "model=naive_bayes search=grid search.folds=3 +search.grid.features.ngrams.min_df=[1,3]"
    )
    theirs = GridSearchCV(
        make_pipeline(CountVectorizer(**SAME_WORDS), naive_bayes.MultinomialNB()),
        {"multinomialnb__alpha": [0.5, 1], "countvectorizer__min_df": [1, 3]},
        cv=PredefinedSplit(fold_numbers(reviews.train, 3, 0)),
    ).fit(texts(reviews.train), model.targets(reviews.train))
    ours = {
        tuple(row["settings"].values()): np.mean(row["accuracy"])
        for row in model.log.details["search"]
    }
    for values, mean in zip(
        theirs.cv_results_["params"], theirs.cv_results_["mean_test_score"], strict=True
    ):
        assert ours[
            values["multinomialnb__alpha"], values["countvectorizer__min_df"]
        ] == pytest.approx(mean)
    assert ours[model.settings.classifier.alpha, model.settings.features.ngrams.min_df] == max(
        ours.values()
    )


def test_no_feature_comes_from_the_dev_set(fit, reviews):
    other_dev = [each._replace(text=f"qqq qqq {each.text}") for each in reviews.test]
    first, second = (
        features(fit("model=svm", dev=dev), other_dev) for dev in (reviews.dev, other_dev)
    )
    assert sparse.linalg.norm(first - second) == 0
