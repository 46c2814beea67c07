"""What a model is asked, a file for each task: its targets, decoding, scores and columns."""

from aspectum.tasks.base import Task
from aspectum.tasks.categories import Categories
from aspectum.tasks.polarity import Polarity
from aspectum.tasks.review import Review
from aspectum.tasks.terms import Terms
from aspectum.tasks.triplets import Quads, Triplets

POLARITY, REVIEW, TERMS = Polarity(), Review(), Terms()
TRIPLETS, QUADS, CATEGORIES = Triplets(), Quads(), Categories()
TASKS: dict[str, Task] = {
    task.name: task for task in (POLARITY, REVIEW, TERMS, TRIPLETS, QUADS, CATEGORIES)
}
