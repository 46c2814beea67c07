"""What a model is asked, a file for each task: its targets, decoding, scores and columns."""

from aspectum.tasks.base import Task
from aspectum.tasks.polarity import Polarity
from aspectum.tasks.review import Review
from aspectum.tasks.terms import Terms

POLARITY, REVIEW, TERMS = Polarity(), Review(), Terms()
TASKS: dict[str, Task] = {task.name: task for task in (POLARITY, REVIEW, TERMS)}
